import { quote } from '../findings.js';
import { remember } from '../graph/concurrency.js';
import type { Flow, Vertex } from '../graph/flow.js';
import type { Language } from '../node-spec.js';
import { type OutlineNode, type Write, allNodes } from '../parsing/outline.js';
import type { GraphMeaning, Meaning } from './meaning.js';

/** Why it matters which of two nodes that can run together is first, as a clause. Undefined if it does not. */
export type Stake = (first: Vertex, second: Vertex) => string | undefined;

/** `inRank` is for the order in which steps begin and write, and `inList` for that in which outputs merge. */
export function rivalryIn(
  flow: Flow,
  graph: GraphMeaning,
  { nodes }: Meaning,
  { reducers }: Language,
): { inRank: Stake; inList: Stake } {
  const races = flow.vertices.filter(({ node }) => node.config.join === 'first');

  const effectsOf = remember(({ node }) => {
    const inside = node.body ? [node, ...allNodes(node.body)] : [node];
    const awaited = node.awaits === undefined ? undefined : nodes.get(node.awaits)?.outline;
    const writes = [...writesOf(node), ...(awaited?.writes ?? [])];
    return {
      written: new Set(writes.map(({ field }) => field)),
      reset: new Set(writes.filter(({ resets }) => resets).map(({ field }) => field)),
      speaks: inside.some(({ id }) => nodes.get(id)?.speaks),
      stops: inside.some(stopsRun),
    };
  });

  function commutes(name: string, { outline, outer }: GraphMeaning): boolean {
    const field = outline.fields.get(name);
    if (field) return reducers.get(field.reducer ?? 'replace')?.commutes === true;
    return outer !== undefined && commutes(name, outer);
  }

  const state = new Set(graph.outer ? [] : graph.outline.fields.keys());
  const outputOf = remember(({ node: { spec, config } }) => {
    const share = spec.output?.(config);
    if (!share || share.alone) return new Set<string>();
    return share.keys === 'state' ? state : new Set(share.keys);
  });

  return {
    inRank(first, second) {
      const [a, b] = [effectsOf(first), effectsOf(second)];
      const shared = findShared(
        a.written,
        b.written,
        (name) => a.reset.has(name) || b.reset.has(name) || !commutes(name, graph),
      );
      if (shared !== undefined) return `both write ${quote(shared)}`;
      if (a.speaks && b.speaks) return 'both reply in a chat';
      const race = races.find(({ upstream }) => upstream.has(first.rank) && upstream.has(second.rank));
      if (race) return `they race to ${quote(race.node.id)}`;
      const cutsShort = (one: typeof a, other: typeof a) => one.stops && (other.stops || other.written.size > 0);
      return cutsShort(a, b) || cutsShort(b, a) ? 'one can end the run before the other begins' : undefined;
    },
    inList(first, second) {
      const [a, b] = [outputOf(first), outputOf(second)];
      const shared = a === b ? undefined : findShared(a, b, () => true);
      return shared === undefined ? undefined : `the later of them gives the output ${quote(shared)}`;
    },
  };
}

/** Goes through the smaller set, since the larger may be the whole state. */
function findShared(a: Set<string>, b: Set<string>, matters: (name: string) => boolean): string | undefined {
  if (b.size < a.size) return findShared(b, a, matters);
  for (const name of a) if (b.has(name) && matters(name)) return name;
  return undefined;
}

/** Its own, and those that its body makes outside itself. */
function writesOf({ writes, body }: OutlineNode): Write[] {
  return body ? [...writes, ...body.nodes.flatMap(writesOf).filter(({ field }) => !body.fields.has(field))] : writes;
}

/** An end that gives no output fails. */
function stopsRun({ spec, config }: OutlineNode): boolean {
  return spec.flow === 'end' && (spec.output?.(config)?.alone ?? true);
}
