import { readFileSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { defaultLimits } from '../../src/base/limits.js';
import { createLanguage } from '../../src/nodes/language.js';
import { registerAgent } from '../support/agents.js';
import { registerConnection, startMailServer } from '../support/connections.js';
import { createBase } from '../support/knowledge.js';
import { fencesIn, readPage } from '../support/manual.js';
import { test } from '../support/weft.js';

const page = readPage('docs/language.md');

/** An example's comments are YAML too: what the run is given, what its tool, model or reviewer answers, and its end. */
const examples = page.split(/^#+ (?=[A-Z`])/m).flatMap((section) =>
  fencesIn(section).map(({ text: yaml }) => ({
    heading: section.split('\n')[0],
    ir: { name: 'Example', ...parse(yaml) },
    story: parse(yaml.match(/(?<=^# ).*/gm).join('\n')),
  })),
);

// That one needs a database server, so sql.server.test.ts runs it.
const runnable = examples.filter(({ heading }) => heading !== '`sql`');

test.for(runnable)('the example under $heading runs as it says', async ({ ir, story }, { weft, model, tools }) => {
  if (story.model) model.script(story.model);
  tools.route('/orders/:id', story.tool);
  await weft.registerTool(tools.tool('orderLookup', 'GET /orders/{orderId}'));
  if (story.documents) await (await createBase(weft, { name: 'handbook' })).index(story.documents);
  await weft.mutate('tenantSettingsUpdate', { codeNodesEnabled: true });
  if (ir.nodes[1].type === 'http') await registerConnection(weft, 'shopApi', { http: { baseUrl: tools.url } });
  if (ir.nodes[1].type === 'notify') await registerConnection(weft, 'mail', { smtp: (await startMailServer()).smtp });
  await registerAgent(weft, 'greeter', { workflowId: (await weft.publish(examples[0].ir)).id });
  const workflow = await weft.publish({ ...ir, id: 'example' });

  const run = await workflow.start(story.input);
  if (story.approval) await (await run.untilWaiting()).approve(story.approval);

  expect((await workflow.read()).draft.diagnostics).toEqual([]);
  expect(await run.error()).toEqual(story.error ? expect.objectContaining(story.error) : null);
  expect((await run.read()).output).toEqual(story.output ?? null);
});

test('every node type has an example under its own name', () => {
  const shown = examples.flatMap(({ heading, ir }) =>
    ir.nodes.map(({ type }) => type).filter((type) => heading.includes(`\`${type}\``)),
  );

  // No workflow with that one can be published, so its example is among the diagnostics.
  expect(new Set([...shown, 'unsupported'])).toEqual(
    new Set(createLanguage({ limits: defaultLimits }).nodeTypes.keys()),
  );
});

test('every code that a step can fail with is explained', () => {
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const source = files.map((name) => readFileSync(`src/${name}`, 'utf8')).join('\n');
  const codes = Array.from(
    source.matchAll(/(?:new StepError\(|: Failure = \{\s*code:)\s*'(\w+)'/g),
    ([, code]) => code,
  );
  const table = page.slice(page.indexOf('## Errors of a run'));

  expect(codes).toEqual(expect.arrayContaining(['OUTCOME_UNKNOWN', 'RUN_ABANDONED']));
  expect(codes.filter((code) => !table.includes(`\`${code}\``))).toEqual([]);
});
