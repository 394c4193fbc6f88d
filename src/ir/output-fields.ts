import type { Fields } from './field.js';
import type { Graph, Workflow } from './workflow.js';

/** The keys that a run's output can have. */
export function outputFields({ graph }: Pick<Workflow, 'graph'>): Fields {
  const state = [...graph.fields].filter(([, field]) => !field.sensitive).map(([name]) => name);
  const keysIn = (inner: Graph): string[] =>
    inner.nodes.flatMap(({ spec, config, body }) => {
      if (body) return keysIn(body);
      const share = spec.output?.(config);
      if (!share || (inner !== graph && !share.alone)) return [];
      return share.keys === 'state' ? state : share.keys;
    });
  return Object.fromEntries(keysIn(graph).map((name) => [name, { type: 'any' }]));
}
