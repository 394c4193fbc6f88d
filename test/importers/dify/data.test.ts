import { expect, test } from 'vitest';
import {
  assigner,
  chatflow,
  condition,
  end,
  exported,
  ifElse,
  imported,
  named,
  node,
  outputOf,
  run,
  start,
  template,
  variable,
} from './exports.js';

const file = (name: string, mediaType: string, size = 1) => ({ id: name, name, mediaType, size });
const files = [
  file('b.png', 'image/png', 30),
  file('a.pdf', 'application/pdf', 20),
  file('c.tar.gz', 'application/gzip'),
];
const inputs = {
  text: 'paragraph',
  unset: 'paragraph',
  n: 'number',
  zero: 'number',
  no: 'checkbox',
  pick: { type: 'select', options: ['a', 'b'] },
  doc: 'json_object',
  file: 'file',
  files: 'file-list',
};
const given = {
  text: "it's {{ 7 }}\\",
  n: 7,
  zero: 0,
  no: false,
  pick: 'a',
  doc: { zero: 0, k: 'v' },
  file: files[0],
  files,
};
const environment = {
  environment_variables: [
    variable('tags', 'array[string]', ['pear', 'a.b', 'fig', 'axb', '']),
    variable('numbers', 'array[number]', [10, 9, 2]),
    variable('seven', 'string', '7'),
    variable('dotted', 'string', 'a.'),
  ],
};
const ofFiles = (...conditions) => ({
  sub_variable_condition: {
    logical_operator: 'and',
    conditions: conditions.map(([key, operator, value]) => ({ key, comparison_operator: operator, value })),
  },
});

test.for([
  ['in.text', 'contains', "'s {{", true],
  ['in.text', 'contains', '{ {{#env.seven#}} }', true],
  ['in.text', 'not contains', 'it', false],
  ['in.unset', 'not contains', 'it', true],
  ['env.tags', 'contains', 'fig', true],
  ['env.tags', 'contains', 'fi', false],
  ['in.text', 'start with', 'it', true],
  ['in.text', 'end with', '}\\', true],
  ['env.seven', 'is', '7.0', false],
  ['in.text', 'is not', 'x', true],
  ['in.unset', 'is not', 'x', false],
  ['in.pick', 'is', 'gone', false],
  ['in.pick', 'in', ['a', 'gone'], true],
  ['in.pick', 'not in', ['a'], false],
  ['env.tags', 'all of', ['fig', 'pear'], true],
  ['env.tags', 'all of', ['fig', 'plum'], false],
  ['in.unset', 'empty', '', true],
  ['in.zero', 'empty', '', true],
  ['in.doc.zero', 'empty', '', true],
  ['in.doc.k', 'not empty', '', true],
  ['in.n', '=', '7.0', true],
  ['in.n', '≠', '{{#in.zero#}}', true],
  ['in.n', '>', '7', false],
  ['in.n', '≥', '7', true],
  ['in.n', '<', '10', true],
  ['in.n', '≤', '-1', false],
  ['in.no', 'is', false, true],
  ['in.no', 'is', 'true', false],
  ['in.unset', 'null', '', true],
  ['in.zero', 'not null', '', true],
  ['in.file', 'exists', '', true],
  ['in.file', 'not exists', '', false],
  ['in.file.size', '>', '20', true],
  ['in.file.type', 'in', ['image'], true],
  ['in.file.type', 'not in', ['image', 'video'], false],
  ['in.file.extension', 'is', '.pdf', false],
  ['in.files', 'contains', ofFiles(['type', 'in', ['document']], ['extension', 'is', 'gz']), true],
  ['in.files', 'contains', ofFiles(['name', 'not contains', 'a.']), false],
  ['in.files', 'contains', ofFiles(['size', '>', '30']), false],
])('%s %s %j is %s', async ([path, operator, value, holds]) => {
  const tested = value.sub_variable_condition ? condition(path, operator, '', value) : condition(path, operator, value);
  const nodes = [start(inputs), ifElse('check', tested), end({}, 'yes'), end({}, 'no')];
  const { ran } = await run(exported(nodes, ['in > check:true > yes', 'check:false > no'], environment), given);

  expect(ran).toEqual(['start', 'check', holds ? 'yes' : 'no']);
});

test('an early if-else has its conditions outside any case', async () => {
  const conditions = [condition('in.n', '<', '0'), condition('in.text', 'not empty')];
  const nodes = [start(inputs), node('check', 'if-else', { logical_operator: 'or', conditions }), end({ n: 'in.n' })];

  expect(await outputOf(exported(nodes, ['in > check:true > out']), given)).toEqual({ n: 7 });
});

const filtered = (...conditions) => ({
  filter_by: { enabled: true, ...ofFiles(...conditions).sub_variable_condition },
});

test.for([
  ['env.tags', filtered(['', 'contains', '.']), ['a.b']],
  ['env.tags', filtered(['', 'start with', '{{#env.dotted#}}']), ['a.b']],
  ['env.tags', filtered(['', 'not empty', ''], ['', 'is not', 'fig'], ['', 'not contains', 'b']), ['pear']],
  ['env.tags', { extract_by: { enabled: true, serial: '3' } }, ['fig']],
  ['env.numbers', filtered(['', '≥', '{{#in.n#}}']), [10, 9]],
  ['env.numbers', { order_by: { enabled: true, value: 'asc' }, limit: { enabled: true, size: 2 } }, [2, 9]],
  ['env.numbers', filtered(['', '>', '10']), []],
  ['in.files', filtered(['type', 'in', ['image']]), [files[0]]],
  ['in.files', { order_by: { enabled: true, key: 'name', value: 'desc' } }, [files[2], files[0], files[1]]],
])('a list operator on %s with %j', async ([path, data, result]) => {
  const nodes = [
    start(inputs),
    node('list', 'list-operator', Object.assign({ variable: path.split('.') }, data)),
    end({ result: 'list.result', first: 'list.first_record', last: 'list.last_record' }),
  ];

  expect(await outputOf(exported(nodes, undefined, environment), given)).toEqual({
    result,
    first: result[0] ?? null,
    last: result.at(-1) ?? null,
  });
});

test('an assigner applies its items in turn, and skips one whose variable has no value', async () => {
  const kept = [
    variable('n', 'number', 1),
    variable('log', 'array[string]', ['old']),
    variable('word', 'string', 'w'),
    variable('doc', 'object', {}),
  ];
  const nodes = [
    start(inputs),
    assigner(
      'set',
      ['conversation.n', '+=', ['in', 'n']],
      ['conversation.n', '*=', 3],
      ['conversation.n', '-=', '4'],
      ['conversation.n', '/=', 8],
      ['conversation.log', 'append', ['in', 'text']],
      ['conversation.log', 'append', ['in', 'unset']],
      ['conversation.log', 'extend', ['env', 'tags']],
      ['conversation.log', 'remove-first'],
      ['conversation.log', 'remove-last'],
      ['conversation.word', 'over-write', ['in', 'unset']],
      ['conversation.doc', 'set', '{"a": "$.n"}'],
    ),
    template('seen', '{{ word }}', { word: 'conversation.word' }),
    node('early', 'assigner', { assigned_variable_selector: ['conversation', 'word'], write_mode: 'clear' }),
    end({
      n: 'conversation.n',
      log: 'conversation.log',
      seen: 'seen.output',
      word: 'conversation.word',
      doc: 'conversation.doc',
    }),
  ];

  expect(await outputOf(chatflow(nodes, undefined, { ...environment, conversation_variables: kept }), given)).toEqual({
    n: 2.5,
    log: [given.text, 'pear', 'a.b', 'fig', 'axb'],
    seen: 'w',
    word: '',
    doc: { a: '$.n' },
  });
});

test('an aggregator gives the first variable that has a value, in each of its groups', async () => {
  const variables = [
    ['in', 'unset'],
    ['in', 'pick'],
    ['in', 'text'],
  ];
  const groups = [
    { group_name: 'Words', variables },
    {
      group_name: 'Numbers',
      variables: [
        ['in', 'zero'],
        ['in', 'n'],
      ],
    },
  ];
  const nodes = [
    start(inputs),
    node('one', 'variable-assigner', { variables }),
    node('two', 'variable-aggregator', { advanced_settings: { group_enabled: true, groups } }),
    end({ one: 'one.output', word: 'two.Words.output', number: 'two.Numbers.output' }),
  ];

  expect(await outputOf(exported(nodes), given)).toEqual({ one: 'a', word: 'a', number: 0 });
});

test('inputs keep their names and rules, and only they can be given', async () => {
  const topic = { type: 'text-input', label: 'Topic', required: true, max_length: 5 };
  const document = exported(
    [start({ topic, count: { type: 'number', default: '3' } }), end({ count: 'in.count', other: 'env.topic' })],
    undefined,
    {
      environment_variables: [variable('topic', 'string', 'fixed')],
    },
  );

  expect(imported(document).ir.stateSchema.topic).toEqual({
    type: 'string',
    required: true,
    maxLength: 5,
    title: 'Topic',
  });
  expect(await outputOf(document, { topic: 'a' })).toEqual({ count: 3, other: 'fixed' });
  await expect(run(document, { topic: 'a', topic_2: 'b' })).rejects.toThrow('not a field that can be set');
});

test.for([
  ['0.1.5', 1],
  ['0.4.0', 2],
])('system variables have their values in the format %s', async ([version, count]) => {
  const names = ['query', 'dialogue_count', 'user_id', 'conversation_id', 'timestamp'];
  const outputs = named(Object.fromEntries(names.map((name) => [name, `sys.${name}`])));
  const document = { ...chatflow([start(), node('out', 'end', { outputs })]), version };
  const sys = { message: 'Hi', turn: 2, userId: 'member', endUserId: 'visitor', conversationId: 'c' };

  expect(await outputOf(document, {}, {}, sys)).toEqual({
    query: 'Hi',
    dialogue_count: count,
    user_id: 'visitor',
    conversation_id: 'c',
    timestamp: expect.any(Number),
  });
});
