import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { pdfOf } from '../capabilities/files/documents.js';
import { createBase } from '../support/knowledge.js';
import { test } from '../support/weft.js';

const ir = JSON.parse(readFileSync('examples/resume-screening.json', 'utf8'));
const RESUME = 'Six years of building services on PostgreSQL.';
const reason = 'Knows the database.';
const jobs = [
  { name: 'backend', text: 'A backend engineer needs five years of SQL.', metadata: { job: 'Backend engineer' } },
  { name: 'sound', text: 'A sound engineer needs a good ear.', metadata: { job: 'Sound engineer' } },
];

async function apply(weft, job = 'Backend engineer') {
  await (await createBase(weft, { name: 'jobs' })).index(jobs);
  const workflow = await weft.publish(ir);
  expect((await workflow.read()).draft.diagnostics).toEqual([]);
  return workflow.start({ job, resume: await weft.upload('resume.pdf', await pdfOf([RESUME])) });
}

test.for([
  [80, 'invited'],
  [59, 'declined'],
])("a score of %i against that job's requirements is %s at once", async ([score, outcome], { weft, model }) => {
  model.script(JSON.stringify({ score, reason }));

  expect(await (await apply(weft)).output()).toEqual({ outcome, score, reason });
  const [system, prompt] = model.requests[0].body.messages;
  expect(system.content).toContain(jobs[0].text);
  expect(system.content).not.toContain(jobs[1].text);
  expect(prompt.content).toContain(RESUME);
});

test.for([
  [79, 'reject', 'declined'],
  [60, 'approve', 'invited'],
])('a score of %i goes to a person, who may %s', async ([score, decision, outcome], { weft, model }) => {
  model.script(JSON.stringify({ score, reason }));
  const run = await (await apply(weft)).untilWaiting();
  expect(await run.approvals()).toMatchObject([{ context: { reason, resume: { name: 'resume.pdf' } } }]);

  await run[decision]();

  expect(await run.output()).toEqual({ outcome, score, reason });
});

test('nobody is scored for a job that has no requirements', async ({ weft, model }) => {
  const run = await apply(weft, 'Civil engineer');

  expect(await run.error()).toMatchObject({ code: 'WORKFLOW_FAILED', nodeId: 'unknown_job' });
  expect(model.requests).toEqual([]);
});
