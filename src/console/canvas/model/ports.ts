import { type Json, type JsonObject, own } from '../../api/json.js';
import type { NodeTypes } from '../../ir/node-types.js';
import { type Path, type PlacedNode, valueAt } from '../../ir/nodes.js';
import { type Reference, graphPathOf, idsIn, listOf, referencesOf } from '../../ir/references.js';
import { inWords } from '../../ui/format.js';

export interface Port extends Reference {
  /** As in `Step.exit`. */
  exit: string;
  label: string;
  targets: string[];
  /** Whether it is in the document. One that is, and has no targets, ends its path. */
  written: boolean;
}

const LABELS = new Map([
  ['defaultNext', 'Otherwise'],
  ['rejectNext', 'Rejected'],
  ['timeoutNext', 'Timed out'],
  ['errorNext', 'On error'],
]);

const rankOf = ({ exit }: Port) => (exit === 'next' ? 0 : exit === 'errorNext' ? 2 : 1);

/** Every exit that a node has or could have: `next` first, and `errorNext` last. */
export function portsOf(ir: JsonObject, placed: PlacedNode, types: NodeTypes): Port[] {
  const exits = referencesOf(placed.node, types).filter(({ part }) => part === 'targets');
  const canReject = exits.some(({ path }) => path[0] === 'rejectNext');
  const ports = exits.map((reference) => {
    const exit = reference.path.join('/');
    const written = valueAt(placed.node, reference.path);
    const targets = [...new Set([...idsIn(written), ...(exit === 'next' ? edgeTargetsOf(ir, placed) : [])])];
    const label = exit === 'next' && canReject ? 'Approved' : labelOf(placed.node, reference.path);
    return { ...reference, exit, label, targets, written: written !== undefined || targets.length > 0 };
  });
  return ports.toSorted((a, b) => rankOf(a) - rankOf(b));
}

export function edgeTargetsOf(ir: JsonObject, placed: PlacedNode): string[] {
  return listOf(valueAt(ir, [...graphPathOf(placed), 'edges']))
    .filter((edge) => own(edge, 'from') === placed.id)
    .flatMap((edge) => idsIn(own(edge, 'to')));
}

function labelOf(node: Json, path: Path): string {
  const key = String(path.at(-1));
  const words = LABELS.get(key) ?? inWords(key.replace(/Next$/, ''));
  if (path.length === 1) return words;

  const holder = valueAt(node, path.slice(0, -1));
  const place = path.findLast((step) => step !== 'next');
  const name = ['when', 'name', 'label'].flatMap((naming) => idsIn(own(holder, naming))).find(Boolean);
  if (key !== 'next' && typeof place === 'string') return name ? `${name}: ${words}` : words;
  return name ?? (typeof place === 'number' ? `Branch ${place + 1}` : String(place));
}
