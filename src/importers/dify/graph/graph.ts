import type { JsonObject } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import type { Field } from '../../../ir/field.js';
import { type Block, type Link, ONWARD, addedBlock } from '../canvas.js';
import { slugOf } from '../names.js';
import type { BodyOptions, Draft, IrNode, Variable, Variables } from '../step.js';
import { gateOf } from './gates.js';
import { rankBlocks } from './order.js';
import { type Turn, takeTurns } from './races.js';
import { entryOf, partsOf } from './regions.js';
import { type Setting, translateBlock } from './translate-block.js';
import { towards, wire } from './wiring.js';

type Find = Setting['find'];

interface Enclosure extends BodyOptions {
  block: Block;
  id: string;
  find: Find;
}

/** The ids of added nodes begin with a NUL, to be unlike any on the canvas. */
const CLOSING = '\0closing';

/** Translates the top of the canvas, or what lies within one of its iterations or loops. */
export function translateGraph(
  draft: Draft,
  enclosure?: Enclosure,
): { fields: Map<string, Field>; nodes: JsonObject[] } {
  const { start, links } = entryOf(draft.canvas, enclosure?.block);
  const outgoing = new Map<string, Link[]>();
  const addLink = (link: Link) => outgoing.get(link.from)?.push(link) ?? outgoing.set(link.from, [link]);
  links.forEach(addLink);
  const ranked = rankBlocks(start, draft.canvas.blocks, (id) => outgoing.get(id) ?? []);
  const turns = takeTurns(ranked, (block) => partsOf(draft.canvas, block));

  const ids = new Map(turns.map(({ block }) => [block.id, draft.claimId(wantedId(block, start, enclosure))]));
  const idOf = ({ id }: Block) => required(ids.get(id));
  const gates = new Map(
    turns.flatMap((turn) => (turn.waitsFor.length > 0 ? [[turn.block, gateOf(draft, turn, idOf)]] : [])),
  );
  const entries = new Map<string, string>();
  for (const { turnId, waitsFor } of gates.values()) {
    entries.set(towards(`\0${turnId}`), turnId);
    // The start's edge always arrives, so the turn comes also when the other nodes are skipped.
    for (const { id, handles } of [start, ...waitsFor])
      addLink({ from: id, handle: handles[0] ?? ONWARD, to: `\0${turnId}` });
  }

  const fields = new Map(Object.entries(enclosure?.fields ?? {}));
  const given = new Map<string, { rank: number; variables: Variables }>();
  const nodes: IrNode[] = [];
  let closes = false;

  function add(block: Block, id: string, turn?: Turn): void {
    const find: Find = (owner, name): Variable | undefined => {
      const earlier = given.get(owner);
      const found = earlier && (turn?.after.has(earlier.rank) ?? true) ? earlier.variables.get(name) : undefined;
      if (found || !enclosure) return found ?? draft.global(owner, name);
      return owner === enclosure.block.id ? enclosure.variables.get(name) : enclosure.find(owner, name);
    };
    const next = (handle: string) => {
      const targets = (outgoing.get(block.id) ?? []).filter((link) => link.handle === handle);
      if (targets.length > 0 || !enclosure) return targets.map(({ to }) => towards(to));
      closes = true;
      return [towards(CLOSING)];
    };
    const translator = turn ? (block.type === 'loop-end' ? enclosure?.leaving : undefined) : enclosure?.closing;
    const body = (options: BodyOptions) => translateGraph(draft, { ...options, block, id, find });
    const made = translateBlock(draft, block, { id, find, next, body, translator });

    const own = gates.get(block)?.before(made.nodes) ?? made.nodes;
    nodes.push(...own);
    entries.set(towards(block.id), required(own[0]).id);
    given.set(block.id, { rank: turn?.rank ?? 0, variables: made.variables });
    for (const [name, field] of made.fields) fields.set(name, field);
    if (draft.canvas.blocks.has(block.id)) draft.placed.set(block.id, id);
  }

  for (const turn of turns) add(turn.block, idOf(turn.block), turn);
  if (enclosure && closes) add(addedBlock(CLOSING, 'closing'), draft.claimId(`${enclosure.id}_end`));
  return { fields, nodes: wire(nodes, entries) };
}

function wantedId(block: Block, start: Block, enclosure: Enclosure | undefined): string {
  if (block === start) return enclosure ? `${enclosure.id}_start` : 'start';
  return slugOf(block.title, slugOf(block.type, 'node'));
}
