export const DAY = 24 * 60 * 60_000;

const TOTALS = 'runs completed failed cancelled unfinished p50Ms p95Ms costUsd knownCostUsd';
const EVERYTHING = `from to truncatedAt sampledRuns totals { ${TOTALS} } byDay { day totals { ${TOTALS} } }
  nodes { nodeId nodeType current steps p50Ms p95Ms failed failureRate retried retryRate misfits costUsd knownCostUsd }
  branches { nodeId exit kind label current taken of rate }
  advice { kind nodeId exit message hint evidence { count of runs } }`;

export async function insightsOf(workflow, args = 'days: 30') {
  const { insights } = await workflow.read(`insights(${args}) { ${EVERYTHING} }`);
  return insights && { ...insights, node: (id: string) => insights.nodes.find(({ nodeId }) => nodeId === id) };
}

/** Takes `{ when: target }`, in order. */
export function routingFlow(branches: Record<string, string>) {
  const route = Object.entries(branches).map(([when, next]) => ({ when, next }));
  return {
    id: 'routing',
    name: 'Routing',
    stateSchema: { n: { type: 'integer', required: true } },
    nodes: [
      { id: 'start', type: 'start', next: 'route' },
      { id: 'route', type: 'condition', branches: route, defaultNext: 'other' },
      ...[...Object.values(branches), 'other'].map((id) => ({ id, type: 'end' })),
    ],
  };
}

/** Stores copies of a finished run and its steps, for numbers that would take too long to run. */
export function copyRun(server, { id }, copies: number) {
  return server.inspect(async (tx) => {
    const batch = crypto.randomUUID();
    await tx.$executeRaw`
      INSERT INTO runs SELECT copy.* FROM runs, generate_series(1, ${copies}::int) n,
        jsonb_populate_record(runs, jsonb_build_object('id', id || ${batch} || n)) copy
      WHERE runs.id = ${id}`;
    await tx.$executeRaw`
      INSERT INTO steps SELECT copy.* FROM steps, generate_series(1, ${copies}::int) n,
        jsonb_populate_record(steps, jsonb_build_object('run_id', run_id || ${batch} || n)) copy
      WHERE steps.run_id = ${id}`;
  });
}
