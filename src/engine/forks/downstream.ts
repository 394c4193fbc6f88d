import { required } from '../../base/required.js';
import type { Program } from '../../compiler/program.js';
import { bitOf } from '../../compiler/routes.js';
import { isAside } from '../recordings/nodes.js';
import type { Place } from '../recordings/recording.js';

/**
 * How a step lies to the chosen one. It is `around` it as a loop, `downstream` if it had to wait for it, and `follows`
 * it in a later pass of a loop that takes one item at a time: such a pass depends on it only if their values say so.
 */
type Relation = 'chosen' | 'around' | 'downstream' | 'follows' | 'apart';

type Leg = Place[number];

/** `places` are those of all the run's steps, in the order of its trace. */
export function relationTo(chosen: Place, places: Place[], program: Program): (place: Place) => Relation {
  const own = required(chosen.at(-1));
  if (!isAside(required(program.nodes.get(own.nodeId)))) return (place) => relate(chosen, place, program);

  // The flow went on without its result, so within its frame only what came from the wait for it depends on it.
  const depth = chosen.length - 1;
  const isInFrame = (place: Place) => chosen.slice(0, depth).every((leg, index) => isSamePass(leg, place[index]));
  const wait = places.find(
    (place) =>
      isInFrame(place) &&
      program.nodes.get(required(place.at(-1)).nodeId)?.awaits === own.nodeId &&
      relate(chosen, place, program) === 'downstream',
  );
  return (place) => {
    const relation = relate(chosen, place, program);
    if (relation !== 'downstream' || !isInFrame(place)) return relation;
    return wait && relate(wait, place, program) !== 'apart' ? 'downstream' : 'apart';
  };
}

function relate(chosen: Place, place: Place, program: Program): Relation {
  for (const [depth, from] of chosen.entries()) {
    const to = required(place[depth]);
    if (!isSameStep(from, to)) return leadsTo(from, to, program) ? 'downstream' : 'apart';
    if (from.attempt === undefined || from.pass === undefined) break;
    if (to.attempt === undefined || to.pass === undefined) return 'around';
    if (to.attempt !== from.attempt) return to.attempt > from.attempt ? 'downstream' : 'apart';
    if (to.pass < from.pass) return 'apart';
    if (to.pass > from.pass) return relateLaterPass(from, program);
  }
  return place.length === chosen.length ? 'chosen' : 'downstream';
}

function relateLaterPass({ nodeId }: Leg, { nodes }: Program): Relation {
  const { spec, config } = required(nodes.get(nodeId));
  if ('while' in config) return 'downstream';
  return spec.passes?.(config, () => ({ type: 'any' })).concurrent ? 'apart' : 'follows';
}

/** For two steps of one frame. */
function leadsTo(from: Leg, to: Leg, { nodes }: Program): boolean {
  const rounds = new Map(to.rounds);
  for (const [head, round] of from.rounds) {
    const other = rounds.get(head) ?? round;
    if (other !== round) return other > round;
  }
  const [source, target] = [required(nodes.get(from.nodeId)), nodes.get(to.nodeId)];
  if (target?.graph !== source.graph) return false;
  return (required(source.graph.slots[target.rank]).upstream & bitOf(source.rank)) !== 0n;
}

function isSameStep(one: Leg, other: Leg): boolean {
  return one.nodeId === other.nodeId && one.visit === other.visit;
}

function isSamePass(one: Leg, other: Leg | undefined): boolean {
  return other !== undefined && isSameStep(one, other) && one.attempt === other.attempt && one.pass === other.pass;
}
