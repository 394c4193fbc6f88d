import { runHandle } from './run-handle.js';

const SCHEDULE = `id name cron timeZone overlap input paused nextRunAt lastTick { at outcome code message } lastRun { id }`;

/** A clock that stands still until it is set. */
export function createStillClock(time = '2030-01-01T00:00:00Z') {
  const clock = { now: () => new Date(time), set: (to: string) => void (time = to) };
  return clock;
}

/** Makes a schedule, by default one that ticks each hour. Options: those of `scheduleCreate`. */
export async function createSchedule(client, workflow: { id: string }, options = {}) {
  const input = { workflowId: workflow.id, cron: '0 * * * *', ...options };
  const { id } = (await client.mutate('scheduleCreate', input, 'schedule { id }')).schedule;
  const change = async (name, more = {}) =>
    (await client.mutate(name, { scheduleId: id, ...more }, `schedule { ${SCHEDULE} }`)).schedule;
  const read = async (selection = SCHEDULE, reader = client) =>
    (await reader.query(`query ($id: ID!) { schedule(id: $id) { ${selection} } }`, { id })).schedule;

  return {
    id,
    read,
    update: (changes) => change('scheduleUpdate', changes),
    pause: () => change('schedulePause'),
    resume: () => change('scheduleResume'),
    delete: () => client.mutate('scheduleDelete', { scheduleId: id }, 'deletedId'),
    /** Newest first. */
    runs: async () => (await read('runs { nodes { id } }')).runs.nodes.map((run) => runHandle(client, run.id)),
  };
}
