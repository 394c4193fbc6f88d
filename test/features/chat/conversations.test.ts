import { expect } from 'vitest';
import { parse } from 'yaml';
import { chatWith, reply } from '../../support/chat.js';
import { approvalFlow, chain } from '../../support/flows.js';
import { blocksOf } from '../../support/manual.js';
import { test } from '../../support/weft.js';

const DAY = 24 * 60 * 60_000;
const parrot = chain([reply('{{ sys.message }}!')]);
const NOT_FOUND = { code: 'NOT_FOUND' };

async function listed(client, filter = '') {
  const { conversations } = await client.query(`{ conversations(first: 9 ${filter}) { nodes { id } } }`);
  return conversations.nodes.map(({ id }) => id);
}

test('only its owner continues a conversation, and another runner cannot tell that it exists', async ({ weft }) => {
  const workflow = await weft.publish(parrot);
  const [owner, other] = [await weft.member('runner'), await weft.member('runner')];
  const chat = chatWith(owner, workflow);
  const run = await chat.send('Mine');
  const conversationId = chat.id;

  expect(await chat.read('owner { id kind }')).toEqual({ owner: { id: owner.memberId, kind: 'MEMBER' } });
  expect(await chat.read('id', other)).toBeNull();
  expect(await other.run(run).read('id')).toBeNull();
  expect([await listed(owner), await listed(other), await listed(weft)]).toEqual([[chat.id], [], [chat.id]]);
  await expect(other.mutate('chatSend', { conversationId, message: 'Hi' })).rejects.toMatchObject(NOT_FOUND);
  await expect(other.mutate('conversationDelete', { conversationId })).rejects.toMatchObject(NOT_FOUND);
  await expect(weft.mutate('chatSend', { conversationId, message: 'Hi' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await owner.mutate('conversationDelete', { conversationId }, 'deletedId')).toEqual({ deletedId: chat.id });
});

test("an application's end users are kept apart", async ({ weft }) => {
  const workflow = await weft.publish(chain([reply('{{ sys.endUserId }} {{ sys.conversationId }}')]));
  const app = await weft.as('runner');
  const input = { workflowId: workflow.id, endUserId: 'u1', title: 'Help' };
  const { conversation } = await app.mutate('conversationCreate', input, 'conversation { id title turnCount }');
  const chat = Object.assign(chatWith(app, workflow, { endUserId: 'u1' }), { id: conversation.id });
  await chatWith(app, workflow, { endUserId: 'u2' }).send('Hi');

  expect(conversation).toMatchObject({ title: 'Help', turnCount: 0 });
  expect(await chat.say('Hi')).toBe(`u1 ${chat.id}`);
  expect(await listed(app, 'endUserId: "u1"')).toEqual([chat.id]);
  expect(await listed(await weft.as('runner'), 'endUserId: "u1"')).toEqual([]);
  expect(await app.query(`{ conversation(id: "${chat.id}", endUserId: "u2") { id } }`)).toEqual({ conversation: null });
  for (const endUserId of ['u2', null]) await expect(chat.send('Hi', { endUserId })).rejects.toMatchObject(NOT_FOUND);
  const deleting = app.mutate('conversationDelete', { conversationId: chat.id, endUserId: 'u2' });
  await expect(deleting).rejects.toMatchObject(NOT_FOUND);
});

test('messages come newest first, in pages of any size', async ({ weft }) => {
  const chat = chatWith(weft, await weft.publish(parrot));
  for (const message of 'abc') await chat.say(message);

  for (const first of [1, 2, 3, 6]) {
    const pages = [];
    for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage;) {
      const page = `first: ${first}, after: ${JSON.stringify(pageInfo.endCursor)}`;
      const { messages } = await chat.read(`messages(${page}) { nodes { text } pageInfo { hasNextPage endCursor } }`);
      pages.push(messages.nodes.map(({ text }) => text));
      pageInfo = messages.pageInfo;
    }
    expect(pages.flat()).toEqual(['c!', 'c', 'b!', 'b', 'a!', 'a']);
    expect(pages).toHaveLength(6 / first);
  }
  await expect(chat.read('messages(after: "x") { nodes { text } }')).rejects.toMatchObject({ code: 'INPUT_INVALID' });
});

test('a message that is sent again under its key makes one conversation and one turn', async ({ weft }) => {
  const workflow = await weft.publish(approvalFlow());
  const send = (message) => chatWith(weft, workflow).send(message, { idempotencyKey: 'once', waitMs: 60_000 });

  const runs = [...(await Promise.all([send('Hi'), send('Hi')])), await send('Hi')];

  expect(new Set(runs.map(({ id }) => id)).size).toBe(1);
  expect(await listed(weft)).toHaveLength(1);
  await expect(send('Other')).rejects.toMatchObject({ code: 'IDEMPOTENCY_CONFLICT' });
});

test('a message that is refused leaves no conversation', async ({ weft }) => {
  const chat = chatWith(weft, await weft.publish(parrot));

  for (const [input, code, path] of [
    [{ message: ' ' }, 'INPUT_INVALID', 'message'],
    [{ message: 'x'.repeat(100_001) }, 'LIMIT_EXCEEDED', 'message'],
    [{ files: Array.from({ length: 21 }, () => 'x') }, 'LIMIT_EXCEEDED', 'files'],
    [{ files: ['\0'] }, 'NOT_FOUND', 'files[0]'],
    [{ workflowId: null }, 'INPUT_INVALID', 'workflowId'],
    [{ conversationId: '\0' }, 'NOT_FOUND', 'conversationId'],
    [{ endUserId: '' }, 'INPUT_INVALID', 'endUserId'],
    [{ input: { sys: {} } }, 'INPUT_INVALID', 'input.sys'],
  ]) {
    await expect(chat.send('Hi', input)).rejects.toMatchObject({ code, path });
  }
  expect(await listed(weft)).toEqual([]);
});

test('the examples of the manual work', async ({ weft, model }) => {
  const blocks = (language) => blocksOf('docs/chat.md', language);
  const [send, follow] = blocks('graphql');
  model.script('Hello!');
  const workflow = await weft.publish(parse(blocks('yaml')[0]));

  const { chatSend } = await weft.query(send, { workflowId: workflow.id });

  expect(chatSend.reply).toEqual({ status: 'COMPLETED', text: 'Hello!\n\nThat was message 1.' });
  expect(await weft.subscribe(follow, { runId: chatSend.run.id }).take()).toContainEqual(
    expect.objectContaining({ type: 'REPLY', text: 'Hello!' }),
  );
});

test('a conversation outlives its runs, and goes 90 days after its last turn', async ({ server, weft }) => {
  const count = { type: 'integer', reducer: 'sum', default: 0, scope: 'conversation' };
  const nodes = [{ id: 'add', type: 'assign', set: { count: 1 } }, reply('{{ count }}')];
  const chat = chatWith(weft, await weft.publish(chain(nodes, { stateSchema: { count } })));
  const waiting = chatWith(weft, await weft.publish(approvalFlow()));
  const after = (days) => (server.advanceClock(days * DAY), server.runChore('retention'));
  const { id } = await chat.send('a', { waitMs: 60_000 });
  await waiting.say('Hi');

  await after(60);
  expect(await server.inspect((tx) => tx.run.findUnique({ where: { id } }))).toMatchObject({ chat: null });
  expect(await chat.say('b')).toBe('2');
  await after(60);
  const { messages } = await chat.read('messages { nodes { text run { status } } }');
  expect(messages.nodes).toMatchObject([{ text: '2', run: { status: 'COMPLETED' } }, {}, { text: '1', run: null }, {}]);
  await after(31);
  expect(await listed(weft)).toEqual([waiting.id]);
});
