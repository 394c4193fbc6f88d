import { createRandom } from './random.js';

const graphsIn = (nodes) => [nodes, ...nodes.flatMap((node) => (node.body ? graphsIn(node.body.nodes) : []))];

/** A copy with edges, joins, reads and writes changed at random. It has any shape, and the checks may refuse it. */
export function tangle(original, seed: string) {
  const workflow = structuredClone(original);
  const { pick, between, chance } = createRandom(seed);
  const graphs = graphsIn(workflow.nodes);
  const counters = Object.keys(workflow.stateSchema).filter((field) => /^(count|total)/.test(field));
  const changes = [
    (node, to) => node.next && (node.next = [...new Set([node.next, to].flat())]),
    (node, to) => node.next && (node.next = [...new Set([node.next, to].flat())]),
    (node, to) => node.inputMapping && (node[node.type === 'human' ? 'rejectNext' : 'errorNext'] = to),
    (node, to) => node.branches?.unshift({ when: `$.${pick(counters)} % 2 == 1`, next: to }),
    (node) => node.type !== 'start' && (node.join = pick(['any', 'all', 'first'])),
    (node) => node.inputMapping && (node.inputMapping.read = `$.${pick(counters)}`),
    (node) => node.set && (node.set.last = node.id),
  ];
  for (let left = between(1, 4); left > 0;) {
    const nodes = pick(graphs);
    const to = pick(nodes.filter((node) => node.type !== 'start'));
    if (!pick(changes)(pick(nodes), to.id)) continue;
    if (chance(0.7)) to.join ??= 'any';
    left--;
  }

  // The language leaves open who wins among racers that write one field, and where a parallel reset falls.
  const races = graphs.flat().some((node) => node.join === 'first');
  for (const node of graphs.flat()) {
    if (node.reset) Object.assign(node, { reset: undefined, set: { log: node.id } });
    if (races) delete node.set?.last;
  }
  return JSON.parse(JSON.stringify(workflow));
}
