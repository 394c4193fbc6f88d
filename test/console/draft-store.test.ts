import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createDraftStore } from '../../src/console/editor/draft-store.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const LOST = { kind: 'lost', message: 'No answer.' };
const named = (name) => ({ id: 'flow', name });
const pass = (ms = 1000) => vi.advanceTimersByTimeAsync(ms);

/** A store over a draft in memory. `line.carry` is given each save to do, and decides what is heard of it. */
function openDraft() {
  const line = { draft: undefined, sent: [], carry: async (save) => save() };
  const write = (ir) => (line.draft = { kind: 'stored', ir, revision: (line.draft?.revision ?? 0) + 1, findings: [] });
  const server = {
    read: async () => structuredClone(line.draft),
    save: (ir, revision) => {
      line.sent.push(ir.name);
      return line.carry(() => (revision === line.draft.revision ? write(ir) : { kind: 'stale' }));
    },
    check: async (ir) => [{ message: `About ${ir.name}` }],
  };
  return { line, write, store: createDraftStore(server, write(named('first'))) };
}

test('changes in a row to one control are one step to undo and one save, and no change is no save', async () => {
  const { store, line } = openDraft();
  store.edit(named('first'));
  store.edit(named('undone'));
  store.undo();
  await pass();
  expect([line.sent, store.read().isUnsaved]).toEqual([[], false]);

  for (const name of ['a', 'ab']) store.edit(named(name), 'name');
  store.edit(named('other'), 'other');
  store.undo();
  await pass();
  expect(line.sent).toEqual(['ab']);
  store.undo();
  expect(store.read().ir).toEqual(named('first'));
  store.redo();
  store.redo();
  expect(store.read().ir).toEqual(named('other'));
});

test('an edit during a save waits for it, and flushing waits for both', async () => {
  const { store, line } = openDraft();
  line.carry = (save) => new Promise((resolve) => setTimeout(() => resolve(save()), 5000));
  store.edit(named('a'));
  await pass();
  store.edit(named('b'));
  const flushed = store.flush();
  await pass(3000);
  expect(line.sent).toEqual(['a']);
  await pass(10_000);
  expect([await flushed, line.draft]).toMatchObject([true, { ir: named('b'), revision: 3 }]);
});

test.each([
  ['edited further', (store) => store.edit(named('b')), 'b'],
  ['undone', (store) => store.undo(), 'first'],
  ['left alone', () => {}, 'a'],
])('a save that went through unanswered is no conflict when it is then %s', async (_, act, name) => {
  const { store, line } = openDraft();
  line.carry = async (save) => (save(), LOST);
  store.edit(named('a'));
  await pass();
  expect(store.read().save).toEqual(LOST);

  line.carry = async (save) => save();
  act(store);
  await pass(5000);
  expect([store.read().save.kind, line.draft.ir]).toEqual(['saved', named(name)]);
});

test('a conflict stops all saving but not the checks, and overwriting covers only the draft it was about', async () => {
  const { store, line, write } = openDraft();
  write(named('theirs'));
  store.edit(named('a'));
  await pass();
  store.edit(named('b'));
  await pass(60_000);
  expect([await store.flush(), line.sent, store.read().findings]).toEqual([false, ['a'], [{ message: 'About b' }]]);

  write(named('later'));
  store.overwrite();
  await pass();
  expect([store.read().save.kind, line.draft.ir]).toEqual(['conflict', named('later')]);

  await store.loadTheirs();
  store.undo();
  await pass();
  expect(store.read()).toMatchObject({ ir: named('later'), isUnsaved: false, findings: [] });
});

test('a refusal is not tried again until the next edit', async () => {
  const { store, line } = openDraft();
  line.carry = async () => ({ kind: 'refused', message: 'Too big.' });
  store.edit(named('a'));
  await pass(60_000);
  expect([line.sent, store.read().save.message]).toEqual([['a'], 'Too big.']);

  line.carry = async (save) => save();
  store.edit(named('b'));
  await pass();
  expect(store.read().isUnsaved).toBe(false);
});

test('work that is restored over a later revision is a conflict', async () => {
  const { store, line } = openDraft();
  store.restore({ text: JSON.stringify(named('old')), revision: 0 });
  await pass();
  expect([store.read().save.kind, store.read().ir, line.sent]).toEqual(['conflict', named('old'), []]);
});

test('loading theirs begins a new history, though it is the draft that was opened', async () => {
  const { store } = openDraft();
  store.restore({ text: JSON.stringify(named('old')), revision: 0 });
  const { generation } = store.read();
  await store.loadTheirs();
  expect(store.read().generation).not.toBe(generation);
});

test('a draft that was saved elsewhere is not taken for the one on show, though nothing here is unsaved', async () => {
  const { store, line, write } = openDraft();
  write(named('first'));
  expect([await store.confirm(), store.read().stored.revision]).toEqual([true, 2]);

  const confirmed = store.confirm();
  store.edit(named('a'));
  expect([await confirmed, line.draft.ir]).toEqual([true, named('a')]);

  write(named('theirs'));
  expect([await store.confirm(), store.read().save.kind]).toEqual([false, 'conflict']);
  await pass();
  expect([store.read().ir, line.draft.ir]).toEqual([named('a'), named('theirs')]);
});

test.each(['{ "id": ', '[]', '{ "n": 12345678901234567890 }', '{ "n": 1e999 }'])(
  'the text %s is kept, and neither saved nor lost to another edit',
  async (text) => {
    const { store, line } = openDraft();
    store.type(text);
    store.edit(named('a'));
    await pass();
    expect([await store.flush(), store.unsaved().text, line.sent]).toEqual([false, text, []]);
  },
);
