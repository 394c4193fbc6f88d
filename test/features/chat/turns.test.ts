import { expect } from 'vitest';
import { answer, chatWith, reply } from '../../support/chat.js';
import { chain } from '../../support/flows.js';
import { createGate } from '../../support/loopback.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { unfinishedTurns: 4 } });

const kept = (field) => ({ scope: 'conversation', ...field });
const stateSchema = { log: kept({ type: 'array', reducer: 'append', default: [] }) };
const note = { id: 'note', type: 'assign', set: { log: '$.sys.message' } };
const tell = reply('{{ log | join: "" }}');

/** A chat whose first turn stands at its model until the gate opens. */
async function heldChat(weft, model) {
  const gate = createGate();
  model.script({ text: [gate.opened, 'ok'] });
  const chat = chatWith(weft, await weft.publish(chain([note, answer({ reply: false }), tell], { stateSchema })));
  const first = await chat.send('a');
  await model.untilRequest();
  return { chat, first, gate };
}

test('turns wait for those before them, unmoved by the sweep or by one that is cancelled', async ({
  server,
  weft,
  model,
}) => {
  const { chat, gate } = await heldChat(weft, model);
  const [second, third, fourth] = [await chat.send('b'), await chat.send('c'), await chat.send('d')];
  await expect(chat.send('e')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });

  await second.cancel();
  const jobs = () =>
    server.services.db.queuePool.query('SELECT FROM pgboss.job WHERE singleton_key = ANY($1)', [[third.id, fourth.id]]);
  await expect.poll(async () => (await jobs()).rowCount, { timeout: 20_000 }).toBe(0);
  await server.runChore('sweep');
  expect(server.logs.filter((line) => line.includes('had no job'))).toEqual([]);
  expect(await third.status()).toBe('QUEUED');
  gate.open();

  await fourth.output();
  expect(await chat.texts()).toEqual(['a', 'a', 'b', '', 'c', 'ac', 'd', 'acd']);
});

test('cancelling the running turn lets the next go, without its writes', async ({ weft, model }) => {
  const { chat, first } = await heldChat(weft, model);
  model.script('ok');
  const second = await chat.send('b');

  await first.cancel();

  await second.output();
  expect(await chat.messages()).toMatchObject([{}, { status: 'CANCELLED', text: '' }, {}, { text: 'b' }]);
});

test('deleting a conversation cancels its turns, and keeps their runs', async ({ server, weft, model }) => {
  const { chat, first } = await heldChat(weft, model);
  const second = await chat.send('b');

  await weft.mutate('conversationDelete', { conversationId: chat.id });

  expect([await first.status(), await second.status()]).toEqual(['CANCELLED', 'CANCELLED']);
  expect(await server.inspect((tx) => tx.turn.count({ where: { conversationId: chat.id } }))).toBe(0);
  await expect(chat.send('c')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a failed turn keeps what it said, and changes no field', async ({ weft }) => {
  const check = {
    id: 'check',
    type: 'condition',
    branches: [{ when: "$.sys.message == 'x'", next: 'fail' }],
    defaultNext: [],
  };
  const nodes = [note, tell, check, { id: 'fail', type: 'end', failWith: 'No' }];
  const chat = chatWith(weft, await weft.publish(chain(nodes, { stateSchema })));

  expect([await chat.say('a'), await chat.say('x'), await chat.say('b')]).toEqual(['a', 'ax', 'ab']);
  expect((await chat.messages())[3].status).toBe('FAILED');
});

test.for(['the turn', 'a child'])('a message is refused while %s waits for an approval', async (where, { weft }) => {
  const review = { id: 'review', type: 'human' };
  await weft.publish(chain([review], { id: 'child' }));
  const asking = where === 'a child' ? { id: 'call', type: 'subgraph', workflow: 'child' } : review;
  const chat = chatWith(weft, await weft.publish(chain([reply('Wait'), asking, reply('Done', { id: 'done' })])));
  const run = await chat.send('One', { waitMs: 60_000 });
  expect(run.reply).toMatchObject({ text: 'Wait', status: 'WAITING' });

  await expect(chat.send('Two')).rejects.toMatchObject({
    code: 'APPROVAL_PENDING',
    message: expect.stringContaining(run.id),
  });
  await run.approve();
  await chat.say('Three');

  expect(await chat.texts()).toEqual(['One', 'Wait\n\nDone', 'Three', 'Wait']);
});

test('a conversation input is asked for once, and a later one replaces it', async ({ weft }) => {
  const fields = {
    name: kept({ type: 'string', required: true }),
    tone: kept({ type: 'string', input: true, default: 'plain' }),
    once: { type: 'string' },
  };
  const chat = chatWith(
    weft,
    await weft.publish(chain([reply('{{name}} {{tone}} {{once}}')], { stateSchema: fields })),
  );

  await expect(chat.send('Hi')).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'input.name' });
  expect(await chat.say('Hi', { input: { name: 'A' } })).toBe('A plain ');
  expect(await chat.say('Hi', { input: { tone: 'warm', once: 'x' } })).toBe('A warm x');
  expect(await chat.say('Hi')).toBe('A warm ');
  expect(await chat.say('Hi', { input: { name: 'B' } })).toBe('B warm ');
});

test('a kept value is converted for a new version, or dropped if it no longer fits', async ({ weft }) => {
  const flow = (field) => chain([reply('{{a}} {{b}}')], { stateSchema: { a: kept(field), b: kept(field) } });
  const workflow = await weft.publish(flow({ type: 'string' }));
  const chat = chatWith(weft, workflow);
  await chat.say('Hi', { input: { a: ' 7', b: 'seven' } });

  await workflow.publish(flow({ type: 'number', default: 0 }));

  expect(await chat.say('Hi')).toBe('7 0');
});

test('a carried sensitive field is masked, also in a run that was read while it was queued', async ({
  weft,
  model,
}) => {
  const gate = createGate();
  model.script({ text: [gate.opened, 'ok'] }, 'It is swordfish-99');
  const fields = { password: kept({ type: 'string', sensitive: true }) };
  const chat = chatWith(weft, await weft.publish(chain([answer()], { stateSchema: fields })));
  await chat.send('One', { input: { password: 'swordfish-99' } });
  const run = await chat.send('Two');
  expect(await run.read('status input')).toEqual({ status: 'QUEUED', input: {} });
  gate.open();

  await run.output();

  expect(await run.read('input')).toEqual({ input: { password: '[sensitive]' } });
  expect((await run.step('answer')).output.text).toBe('It is [sensitive]');
});

test("a message's file can be read in its turn, and from a conversation field in the next", async ({ weft }) => {
  const keep = { id: 'keep', type: 'assign', set: { file: { $expr: 'coalesce($.sys.files[0], $.file)' } } };
  const read = {
    id: 'read',
    type: 'tool',
    toolName: 'fileText',
    inputMapping: { file: '$.file' },
    outputMapping: { text: '$.result' },
  };
  const workflow = await weft.publish(
    chain([keep, read, reply('{{ text }}')], { stateSchema: { file: kept({ type: 'file' }) } }),
  );
  const file = await weft.upload('note.txt', 'Contents');
  const chat = chatWith(weft, workflow);

  expect([await chat.say('', { files: [file.id] }), await chat.say('Again')]).toEqual(['Contents', 'Contents']);
  expect((await chat.read('messages { nodes { files } }')).messages.nodes.at(-1).files).toEqual([file]);
  const other = chatWith(await weft.as('runner'), workflow);
  await expect(other.send('Hi', { files: [file.id] })).rejects.toMatchObject({ code: 'NOT_FOUND', path: 'files[0]' });
});

test('a conversation field may be set before any node writes it, and has no place in a loop', async ({ weft }) => {
  const codesOf = async (id, nodes, fields) =>
    (await (await weft.create(chain(nodes, { id, stateSchema: fields }))).read()).draft.diagnostics.map(
      ({ code }) => code,
    );
  const nodes = [reply('{{ last }}'), { id: 'note', type: 'assign', set: { last: '$.sys.message' } }];
  const body = { stateSchema, nodes: [{ id: 'pass', type: 'start', next: [] }] };

  expect(await codesOf('plain', nodes, { last: { type: 'string' } })).toEqual(['FIELD_NEVER_SET']);
  expect(await codesOf('kept', nodes, { last: kept({ type: 'string' }) })).toEqual(['FIELD_MAYBE_UNSET']);
  expect(await codesOf('loop', [{ id: 'each', type: 'loop', times: 1, body }], {})).toEqual(['IR_INVALID']);
});
