import { expect, test } from 'vitest';
import { lightsOf } from '../../src/console/trace/lights-of.js';
import { addToStreams } from '../../src/console/trace/streams.js';

const event = (type, text, { attempt = 1, id = 'one' } = {}) => ({ type, text, attempt, step: { id } });

function streamsOf(...events) {
  const streams = new Map();
  for (const one of events) addToStreams(streams, one);
  return streams;
}

test('tokens add up by step, and begin again with a retry, a fallback or a tool round', () => {
  const begun = [
    event('TOKEN', 'Hel'),
    event('TOKEN', 'other', { id: 'two' }),
    event('REPLY', 'x'),
    event('TOKEN', 'lo'),
  ];
  const after = (...events) => streamsOf(...begun, ...events).get('one');

  expect(after().text).toBe('Hello');
  expect(after(event('TOKEN', 'Hi', { attempt: 2 })).text).toBe('Hi');
  expect(after(event('STEP_RETRYING', 'It broke off.'))).toMatchObject({
    text: '',
    note: 'Trying again. It broke off.',
  });
  expect(after(event('PROGRESS', 'Falling back'), event('TOKEN', 'Hi'))).toMatchObject({
    text: 'Hi',
    note: 'Falling back',
  });
  expect(after(event('TOOL_CALL', 'lookup'), event('TOKEN', 'Hi')).text).toBe('Hi');
});

test('only the end of a reply and the latest streams are kept', () => {
  const many = Array.from({ length: 500 }, (_, index) => event('TOKEN', 'x', { id: `step${index}` }));
  const streams = streamsOf(...many.flatMap((other) => [other, event('TOKEN', '0123456789')]));

  expect(streams.size).toBe(100);
  expect(streams.get('one').text).toBe('0123456789'.repeat(400));
});

test('a light stays the same object until it changes', () => {
  const node = (nodeId, status) => ({
    nodeId,
    stepCount: 1,
    exits: [],
    latestStep: { id: nodeId, status, durationMs: null },
  });
  const nodes = () => [node('start', 'COMPLETED'), node('one', 'RUNNING')];
  const first = lightsOf(nodes(), new Map(), new Map());
  const second = lightsOf(nodes(), streamsOf(event('TOKEN', 'Hi')), first);

  expect(lightsOf(nodes(), new Map(), first)).toBe(first);
  expect(second.get('start')).toBe(first.get('start'));
  expect(second.get('one')).toEqual({ status: 'RUNNING', steps: 1, exits: [], text: 'Hi' });
});
