import { expect } from 'vitest';
import { registerAgent } from '../../support/agents.js';
import { answer, chatWith, reply, replyEvents, shown } from '../../support/chat.js';
import { chain } from '../../support/flows.js';
import { createGate } from '../../support/loopback.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { replyLength: 40_000, memoryLength: 5000 } });

/** Enough for an event of its own. */
const long = (word: string) => `${word} `.repeat(30);
const ATTEMPTS = { retry: { maxAttempts: 2, backoffMs: 1 } };

test('a reply streams before the model has finished, and is stored after the one before it', async ({
  weft,
  model,
}) => {
  const gate = createGate();
  model.script({ text: ['<think>Hmm</think>', long('first'), gate.opened, 'last'] });
  const chat = chatWith(weft, await weft.publish(chain([answer(), reply('Turn {{ sys.turn }} is over.')])));

  const run = await chat.send('Hello');
  expect(await run.untilEvent('REPLY')).toMatchObject({ nodeId: 'answer', text: long('first') });
  expect(await chat.messages()).toMatchObject([{ text: 'Hello' }, { text: '', status: 'RUNNING' }]);
  gate.open();

  const events = await replyEvents(run);
  expect(events.map(({ text }) => text)).toEqual([long('first'), 'last', 'Turn 1 is over.']);
  expect(await chat.messages()).toEqual([
    { turn: 1, role: 'USER', text: 'Hello', status: 'COMPLETED' },
    { turn: 1, role: 'ASSISTANT', text: `${long('first')}last\n\nTurn 1 is over.`, status: 'COMPLETED' },
  ]);
  const streamed = await (await weft.send(`/v1/runs/${run.id}/events`)).text();
  const data = Array.from(streamed.matchAll(/^event: REPLY\ndata: (.*)/gm), ([, json]) => JSON.parse(json));
  expect(data).toMatchObject(events);
  expect(await run.read('trigger conversationId')).toEqual({ trigger: 'CHAT', conversationId: chat.id });
});

test.for([
  ['a retry', ATTEMPTS, { text: long('abandoned'), cut: 'end' }],
  ['a fallback', { fallbackModels: ['spare'] }, { text: long('abandoned'), cut: 'end' }],
  ['a tool round', { tools: ['ping'] }, { text: long('abandoned'), calls: [['ping', {}]] }],
  ['reasoning that only its end gives away', {}, { text: [long('abandoned'), '</think>Kept'] }],
])('text from before %s is replaced, and not stored', async ([, keys, first], { weft, model, tools }) => {
  await weft.registerModel(model.model('spare'));
  tools.route('/ping', {});
  await weft.registerTool(tools.tool('ping', 'GET /ping'));
  model.script(first, 'Kept');
  const chat = chatWith(weft, await weft.publish(chain([answer(keys)])));

  const events = await replyEvents(await chat.send('Hello'));

  expect(events[0].text).toContain('abandoned');
  expect(shown(events)).toEqual(['Kept']);
  expect(await chat.texts()).toEqual(['Hello', 'Kept']);
});

test('a step that fails takes its text back, and a model without `reply` says nothing', async ({ weft, model }) => {
  model.script('Private', { text: long('broken'), cut: 'end' });
  const failing = answer({ retry: { maxAttempts: 1 }, next: [], errorNext: 'say' });
  const chat = chatWith(
    weft,
    await weft.publish(chain([answer({ id: 'quiet', reply: false }), failing, reply('Sorry')])),
  );

  expect(shown(await replyEvents(await chat.send('Hello')))).toEqual(['Sorry']);
  expect(await chat.texts()).toEqual(['Hello', 'Sorry']);
});

test('parallel replies stream together, and are stored whole in the order of `next`', async ({ weft, model }) => {
  const gates = { left: createGate(), right: createGate() };
  model.script(({ body }) => {
    const side = body.messages[0].content;
    return { text: [long(side), gates[side].opened, `${side}!`] };
  });
  const sides = ['left', 'right'].map((id) => answer({ id, promptTemplate: id, next: [] }));
  const nodes = [{ id: 'start', type: 'start', next: ['left', 'right'] }, ...sides];
  const chat = chatWith(weft, await weft.publish({ id: 'fork', name: 'Fork', nodes }));

  const run = await chat.send('Hello');
  for (const { id } of sides) await run.untilEvent('REPLY', id);
  gates.right.open();
  await run.untilEvent('STEP_FINISHED', 'right');
  gates.left.open();

  const whole = [`${long('left')}left!`, `${long('right')}right!`];
  expect(new Set(shown(await replyEvents(run)))).toEqual(new Set(whole));
  expect(await chat.texts()).toEqual(['Hello', whole.join('\n\n')]);
});

test("a child, and an agent below it, stream on the turn's run and share its memory", async ({ weft, model }) => {
  const gate = createGate();
  model.script({ text: [long('deep'), gate.opened] }, 'Again');
  const expert = await weft.publish(chain([answer({ memory: { turns: 1 } })], { id: 'expert' }));
  await registerAgent(weft, 'expert', { workflowId: expert.id });
  await weft.publish(chain([reply('Child'), { id: 'ask', type: 'agent', agent: 'expert' }], { id: 'child' }));
  const nodes = [reply('Before'), { id: 'call', type: 'subgraph', workflow: 'child' }, reply('After', { id: 'last' })];
  const chat = chatWith(await weft.as('runner'), await weft.publish(chain(nodes)));

  const run = await chat.send('One');
  await run.untilEvent('REPLY', 'answer');
  gate.open();

  const said = ['Before', 'Child', long('deep'), 'After'];
  expect(shown(await replyEvents(run))).toEqual(said);
  const sequences = (await run.events()).map(({ sequence }) => sequence);
  expect(sequences).toEqual(sequences.map((_, index) => index + 1));
  await chat.say('Two');
  expect(model.requests[1].body.messages.map(({ content }) => content)).toEqual(['One', said.join('\n\n'), 'Two']);
});

test('a detached agent is not part of the chat', async ({ weft }) => {
  const aside = await weft.publish(chain([reply('Aside{{ sys.message }}')], { id: 'aside' }));
  await registerAgent(weft, 'aside', { workflowId: aside.id });
  const nodes = [
    { id: 'ask', type: 'agent', agent: 'aside', mode: 'detached' },
    { id: 'review', type: 'human' },
  ];
  const chat = chatWith(weft, await weft.publish(chain(nodes)));

  const run = await chat.send('Hello', { waitMs: 60_000 });
  const child = weft.run((await run.steps('childRun { id }')).find((step) => step.childRun).childRun);
  expect(shown(await replyEvents(child))).toEqual(['Aside']);
  await run.approve();

  expect(await replyEvents(run)).toEqual([]);
  expect(await chat.texts()).toEqual(['Hello', '']);
});

test('a large reply in the last commit of a turn is stored, with any character in it', async ({ weft }) => {
  const message = `\0${'多'.repeat(30_000)}`;
  const chat = chatWith(weft, await weft.publish(chain([reply('{{ sys.message }}!')])));

  expect(await chat.say(message)).toBe(`${message}!`);
});

test('replies past the limit are cut, between characters, and the turn ends', async ({ weft }) => {
  const body = { nodes: [{ id: 'pass', type: 'start', next: 'say' }, reply('{{ sys.message }}', { next: [] })] };
  const chat = chatWith(weft, await weft.publish(chain([{ id: 'each', type: 'loop', times: 45, body }])));
  const message = '😀'.repeat(600);

  const run = await chat.send(message, { waitMs: 60_000 });

  const whole = Array.from({ length: 45 }, () => message).join('\n\n');
  expect(run.reply).toMatchObject({ status: 'COMPLETED', text: `${whole.slice(0, 39_998)}…` });
});

test('memory leaves out the turns that are past its length', async ({ weft, model }) => {
  model.script('A', 'B', 'C', 'D');
  const chat = chatWith(weft, await weft.publish(chain([answer({ memory: { turns: 9 } })])));

  for (const message of ['a', 'b'.repeat(3000), 'c'.repeat(3000), 'd']) await chat.say(message);

  expect(model.requests[3].body.messages.map(({ content }) => content[0])).toEqual(['c', 'C', 'd']);
});

test('a sensitive value that stays within a conversation field is masked in later turns', async ({ weft, model }) => {
  const card = '4111-2222-3333-4444';
  model.script(card, 'None', 'Nothing');
  const stateSchema = {
    card: { type: 'string', sensitive: true },
    log: { type: 'array', reducer: 'append', default: [], scope: 'conversation' },
  };
  const nodes = [
    answer({ id: 'extract', reply: false, outputMapping: { card: '$.text' } }),
    { id: 'note', type: 'assign', set: { log: '$.sys.message' } },
    reply('{{ log | first }}'),
  ];
  const chat = chatWith(await weft.as('runner'), await weft.publish(chain(nodes, { stateSchema })));
  for (const message of [`Use ${card}`, 'Two']) await chat.say(message);

  const run = await chat.send('Three', { waitMs: 60_000 });

  expect(run.reply.text).toBe(`Use ${card}`);
  expect((await run.read('input')).input).toEqual({ log: ['Use [sensitive]', 'Two'] });
  expect(shown(await replyEvents(run))).toEqual(['Use [sensitive]']);
  expect((await chat.texts(weft)).join()).not.toContain('4111');
});

test('a draft can be chatted with, and a mocked model replies', async ({ weft }) => {
  const chat = chatWith(weft, await weft.create(chain([answer()])), { draft: true });

  const run = await chat.send('Hello', { mocks: { answer: { text: 'Mocked' } } });

  expect(shown(await replyEvents(run))).toEqual(['Mocked']);
  expect(await chat.texts()).toEqual(['Hello', 'Mocked']);
});

test('memory is the last completed turns, between the examples and the prompt', async ({ weft, model }) => {
  model.script('A1', 'A2', { status: 400 }, 'A4', 'A5');
  const keys = { systemTemplate: 'S', messages: [{ role: 'assistant', template: 'E' }], memory: { turns: 2 } };
  const chat = chatWith(weft, await weft.publish(chain([answer(keys)])));

  for (const message of ['Q1', 'Q2', 'Q3', 'Q4', 'Q5']) await chat.say(message);

  const sent = model.requests[4].body.messages.map(({ role, content }) => `${role}:${content}`);
  expect(sent.join(' ')).toBe('system:S assistant:E user:Q2 assistant:A2 user:Q4 assistant:A4 user:Q5');
});

test("a model with memory and no prompt is sent the user's message", async ({ weft, model }) => {
  model.script('Hi');
  const keys = { systemTemplate: 'Be kind', promptTemplate: undefined, memory: { turns: 2 } };

  await chatWith(weft, await weft.publish(chain([answer(keys)]))).say('Hello');

  expect(model.requests[0].body.messages.map(({ content }) => content)).toEqual(['Be kind', 'Hello']);
});

test('a sensitive value reaches the owner, and no trace, other reader or memory', async ({ server, weft, model }) => {
  const card = '4111-2222-3333-4444';
  model.script(card, { text: [`${long('so')}4111-2222`, '-3333-4444 it is'] }, 'None', 'Fine');
  const secret = { type: 'string', sensitive: true };
  await weft.publish(chain([reply('Child {{ card }}')], { id: 'child', stateSchema: { card: secret } }));
  const nodes = [
    answer({ id: 'extract', reply: false, outputMapping: { card: '$.text' } }),
    answer({ memory: { turns: 1 } }),
    reply('Ends in {{ card | slice: -4, 4 }}.'),
    { id: 'call', type: 'subgraph', workflow: 'child', inputMapping: { card: '$.card' } },
  ];
  const chat = chatWith(await weft.as('runner'), await weft.publish(chain(nodes, { stateSchema: { card: secret } })));

  const runs = [await chat.send(`Use ${card}`), await chat.send('Thanks', { waitMs: 60_000 })];

  const said = (value, end) => [`${long('so')}${value} it is`, `Ends in ${end}.`, `Child ${value}`];
  const masked = said('[sensitive]', '[sensitive]');
  expect((await chat.texts()).slice(0, 2)).toEqual([`Use ${card}`, said(card, '4444').join('\n\n')]);
  expect((await chat.texts(weft)).slice(0, 2)).toEqual(['Use [sensitive]', masked.join('\n\n')]);
  expect(shown(await replyEvents(runs[0]))).toEqual(masked);
  for (const run of runs) {
    const steps = await run.steps('input output stateBefore');
    expect(JSON.stringify([steps, (await run.events()).map(({ text }) => text)])).not.toMatch(/4111|4444/);
  }
  expect(server.logs.join()).not.toContain(card);
});
