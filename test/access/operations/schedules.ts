import { type Row, aWorkflow, configurators, mutation, readers } from './rows.js';

const cron = '0 9 * * *';

async function aSchedule(weft) {
  const input = { workflowId: await aWorkflow(weft), cron };
  return (await weft.mutate('scheduleCreate', input, 'schedule { id }')).schedule.id;
}

async function aPausedSchedule(weft) {
  const scheduleId = await aSchedule(weft);
  await weft.mutate('schedulePause', { scheduleId });
  return scheduleId;
}

const change = (name, audit, input = {}, target = aSchedule): Row => ({
  allowed: configurators,
  target,
  request: (scheduleId) => mutation(name, { scheduleId, ...input }),
  audit,
});

export const schedules: Record<string, Row> = {
  schedule: {
    allowed: readers,
    target: aSchedule,
    request: (id) => [`{ schedule(id: "${id}") { cron workflow { key } lastRun { id } runs { nodes { id } } } }`],
  },
  scheduleCreate: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('scheduleCreate', { workflowId, cron }),
    audit: 'schedule.created',
  },
  scheduleUpdate: change('scheduleUpdate', 'schedule.updated', { name: 'Renamed' }),
  schedulePause: change('schedulePause', 'schedule.paused'),
  scheduleResume: change('scheduleResume', 'schedule.resumed', {}, aPausedSchedule),
  scheduleDelete: change('scheduleDelete', 'schedule.deleted'),
};
