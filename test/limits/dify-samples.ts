import {
  assigner,
  chatflow,
  condition,
  end,
  exported,
  ifElse,
  llm,
  named,
  node,
  start,
  template,
  variable,
  within,
} from '../importers/dify/exports.js';

const model = { name: 'small', completion_params: { temperature: 0, top_p: 0.5 } };
const constant = (value: unknown) => ({ type: 'constant', value });
const inputs = start({
  q: { type: 'select', options: ['a'], default: 'a' },
  text: { type: 'text-input', required: true, max_length: 5 },
  n: 'number',
  files: 'file-list',
});
const globals = {
  environment_variables: [variable('numbers', 'array[number]', [1, 2]), variable('key', 'secret', 'hidden')],
  conversation_variables: [variable('all', 'array[string]', []), variable('count', 'number', 0)],
};

const calls = [
  node('find', 'knowledge-retrieval', {
    dataset_ids: ['one', 'two'],
    query_variable_selector: ['in', 'q'],
    multiple_retrieval_config: { top_k: 2 },
    metadata_filtering_mode: 'manual',
    metadata_filtering_conditions: { conditions: [{ name: 'lang', comparison_operator: 'is', value: '{{#in.q#}}' }] },
  }),
  llm('ask', 'Use {{#context#}} for {{#sys.query#}}', {
    context: { enabled: true, variable_selector: ['find', 'result'] },
    memory: { window: { enabled: true, size: 4 } },
    vision: { enabled: true, configs: { variable_selector: ['sys', 'files'] } },
    structured_output_enabled: true,
    structured_output: { schema: { type: 'object', properties: { size: { type: 'number' } }, required: ['size'] } },
    retry_config: { retry_enabled: true, max_retries: 2, retry_interval: 100 },
    error_strategy: 'default-value',
    default_value: [{ key: 'text', type: 'string', value: '' }],
  }),
  node('take', 'parameter-extractor', {
    model,
    parameters: [{ name: 'city', type: 'select', options: ['Oslo'], required: true }],
    query: ['ask', 'text'],
  }),
  node('send', 'http-request', {
    method: 'post',
    url: 'https://example.com/{{#take.city#}}',
    headers: 'Accept: text/plain',
    params: 'size: {{#ask.structured_output.size#}}',
    authorization: { type: 'api-key', config: { type: 'bearer', api_key: '{{#env.key#}}' } },
    body: { type: 'json', data: '{"a": "{{#ask.text#}}", "n": {{#in.n#}}}' },
  }),
  node('say', 'answer', { answer: '{{#send.body#}}!' }),
];

const helpers = [
  node('web', 'tool', {
    tool_name: 'search',
    provider_name: 'web',
    tool_configurations: { depth: constant(2) },
    tool_parameters: {
      query: { type: 'mixed', value: 'on {{#in.q#}}' },
      most: { type: 'variable', value: ['in', 'n'] },
    },
  }),
  node('think', 'agent', {
    agent_strategy_provider_name: 'langgenius/agent/agent',
    agent_strategy_name: 'function_calling',
    agent_parameters: {
      model: constant({ model: 'small' }),
      query: constant('{{#web.text#}}'),
      tools: constant([{ tool_name: 'clock', enabled: true, settings: { zone: { value: 'UTC' } } }]),
    },
  }),
  node('count', 'code', {
    code_language: 'javascript',
    code: 'function main({ a }) { return { n: a.length }; }',
    variables: named({ a: 'think.text' }),
    outputs: { n: { type: 'number' } },
  }),
  node('read', 'document-extractor', { variable_selector: ['in', 'files'] }),
  node('list', 'list-operator', {
    variable: ['env', 'numbers'],
    filter_by: { enabled: true, conditions: [{ comparison_operator: '>', value: '1' }] },
    order_by: { enabled: true, value: 'desc' },
    limit: { enabled: true, size: 1 },
  }),
  end({ n: 'count.n', texts: 'read.text', first: 'list.first_record' }),
];

const branches = [
  ifElse('check', condition('in.q', 'is', 'a'), condition('in.n', '>', '1')),
  node('sort', 'question-classifier', {
    model,
    classes: [
      { id: '1', name: 'Refund' },
      { id: '2', name: 'Other' },
    ],
    query_variable_selector: ['in', 'text'],
  }),
  llm('risky', '{{#in.q#}}', { error_strategy: 'fail-branch' }),
  template('left', "{% for k in range(n) %}{{ loop.index }}{% else %}{{ q | upper ~ '!' }}{% endfor %}", {
    n: 'in.n',
    q: 'in.q',
  }),
  template('right', "{% set s = q.split(' ') %}{{ s[1:] | join(', ') if s else q[0] }}", { q: 'in.text' }),
  node('either', 'variable-aggregator', {
    output_type: 'string',
    variables: [
      ['left', 'output'],
      ['right', 'output'],
    ],
  }),
  end({ text: 'either.output' }),
];

const loops = [
  node('each', 'iteration', {
    iterator_selector: ['in', 'files'],
    output_selector: ['show', 'output'],
    is_parallel: true,
    parallel_nums: 2,
    error_handle_mode: 'continue-on-error',
  }),
  ...within('each', [node('pass', 'iteration-start'), template('show', '{{ f.size }}', { f: 'each.item' })]),
  node('again', 'loop', {
    loop_count: 3,
    loop_variables: [{ label: 'sum', var_type: 'number', value_type: 'constant', value: '0' }],
    logical_operator: 'and',
    break_conditions: [condition('again.sum', '>', '2')],
  }),
  ...within('again', [
    node('round', 'loop-start'),
    assigner('add', ['again.sum', '+=', 1], ['conversation.count', 'over-write', ['again', 'sum']]),
    ifElse('enough', condition('again.sum', '=', '2')),
    node('stop', 'loop-end'),
  ]),
  assigner('keep', ['conversation.all', 'extend', ['each', 'output']]),
  end({ all: 'conversation.all' }),
];

/** Between them they have every type of node that the importer translates. */
export const difySamples = [
  chatflow([inputs, ...calls], undefined, globals),
  exported([inputs, ...helpers], undefined, globals),
  exported(
    [inputs, ...branches],
    [
      'in > check:true > sort:1 > left > either > out',
      'sort:2 > right > either',
      'check:false > risky:fail-branch > right',
    ],
  ),
  chatflow(
    [inputs, ...loops],
    ['in > each > again > keep > out', 'pass > show', 'round > add > enough:true > stop'],
    globals,
  ),
];
