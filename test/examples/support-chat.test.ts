import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { chatWith } from '../support/chat.js';
import { createBase } from '../support/knowledge.js';
import { test } from '../support/weft.js';

const ir = JSON.parse(readFileSync('examples/support-chat.json', 'utf8'));
const articles = { refunds: 'A refund takes five working days.', parking: 'Parking is free.' };

test('the support chat routes each message, answers from articles and remembers', async ({ weft, model }) => {
  await (await createBase(weft, { name: 'help_center' })).index(articles);
  const workflow = await weft.publish(ir);
  const chat = chatWith(await weft.as('runner'), workflow, { endUserId: 'customer-7' });
  const sent = (nth) => model.requests[nth - 1].body.messages.map(({ content }) => content);
  model.script('question', 'Five working days.', 'question', 'No.', 'none_of_these', 'person');
  expect((await workflow.read()).draft.diagnostics).toEqual([]);

  expect(await chat.say('How long for my refund?')).toBe('Five working days.');
  expect(await chat.say('Do weekends count?')).toBe('No.');
  const history = ['How long for my refund?', 'Five working days.', 'Do weekends count?'];
  expect(sent(3)).toEqual([expect.stringContaining('Classify'), ...history]);
  expect(sent(4)).toEqual([expect.stringContaining(articles.refunds), ...history]);
  expect(sent(4)[0]).not.toContain(articles.parking);
  expect(await chat.say('Tell me a joke')).toBe('I can help with orders, delivery, returns and refunds.');

  const run = weft.run(await chat.send('A person, please', { waitMs: 60_000 }));
  expect((await run.approvals())[0].context.earlierQuestions).toEqual([history[0], history[2]]);
  await run.approve({ data: { answer: 'It was paid today.' } });
  await run.output();
  expect((await chat.texts()).at(-1)).toBe('I am asking a colleague.\n\nIt was paid today.');
});

test('the support chat goes on when no colleague answers', async ({ server, weft, model }) => {
  await createBase(weft, { name: 'help_center' });
  const chat = chatWith(weft, await weft.publish(ir));
  model.script('person', 'none_of_these');
  const run = await chat.send('A person, please', { waitMs: 60_000 });

  server.advanceClock(15 * 60_000);
  await server.runChore('sweep');

  await run.output();
  expect((await chat.texts()).at(-1)).toContain('nobody is free');
  expect(await chat.say('Hello?')).toContain('I can help');
});
