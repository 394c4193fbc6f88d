import { createRandom } from './random.js';

/*
 * Draws a workflow from nested blocks, each with one way in and one way on. Every branch counts in a field of its own
 * and reads only what no other branch writes, so the checks have to accept whatever comes out.
 *
 * A scope is where a block stands: its graph's `nodes` and `schema`, the `counter` that it may write, the fields that
 * it may read, the `heads` that it may go back to, and whether it is `alone` or has branches beside it.
 */

const counterField = () => ({ type: 'integer', default: 0, reducer: 'sum' });

export function generateWorkflow(seed: string) {
  const random = createRandom(seed);
  const stateSchema = {
    log: { type: 'array', default: [], reducer: 'append' },
    notes: { type: 'object', default: {}, reducer: 'merge' },
    last: { type: 'string', default: '' },
    total: counterField(),
  };
  const draw = { ...random, ids: 0, turns: 0, blocks: random.between(3, 11) };
  const scope = { schema: stateSchema, counter: 'total', readable: ['total'], alone: true, depth: 0 };
  return { id: 'generated', name: `Seed ${seed}`, stateSchema, nodes: graph(draw, scope) };
}

function graph(draw, outer) {
  const scope = { ...outer, nodes: [], heads: [] };
  const start = (inner, next) => add(draw, inner, 'start', { next: block(draw, inner, next) }).id;
  const shown = { read: `$.${scope.counter}`, ...(scope.inLoop && { item: '$.item' }) };
  const end = add(draw, scope, 'end', draw.chance(scope.inLoop ? 0.8 : 0.1) ? { output: shown } : {});
  if (draw.chance(0.15)) branches(draw, scope, end.id, start);
  else start(scope, end.id);
  const starts = scope.nodes.filter((node) => node.type === 'start');
  return [...starts, ...draw.shuffle(scope.nodes.filter((node) => node.type !== 'start'))];
}

function add(draw, scope, type, keys) {
  const node = { id: `${type}${++draw.ids}`, type, ...keys };
  scope.nodes.push(node);
  return node;
}

function note(draw, scope, next, keys = {}) {
  const node = add(draw, scope, 'assign', { next, ...keys });
  node.set = { log: node.id, [scope.counter]: 1 };
  if (scope.alone && draw.chance(0.3)) node.set.last = node.id;
  if (draw.chance(0.1)) node.set.notes = { [node.id]: true };
  return node;
}

const read = (draw, scope) => `$.${draw.chance(0.7) ? scope.counter : draw.pick(scope.readable)}`;
const question = (draw, scope) => ({
  salt: draw.between(0, 99) * 100 + draw.pick([10, 30, 60]),
  read: read(draw, scope),
});
const test = (draw, scope) =>
  `${read(draw, scope)} % ${draw.between(2, 3)} ${draw.pick(['==', '!='])} ${draw.between(0, 1)}`;

/** Gives the id of a new block that goes on to `next` by a single edge. */
function block(draw, scope, next) {
  if (draw.blocks-- <= 0) return draw.pick([plain, call, call, approval, pause])(draw, scope, next);
  const kinds = [sequence, sequence, fork, fork, fork, choice, choice, cycle, cycle, reset];
  return draw.pick(scope.depth < 2 ? [...kinds, loop, loop] : kinds)(draw, scope, next);
}

const plain = (draw, scope, next) => note(draw, scope, next).id;
const pause = (draw, scope, next) => add(draw, scope, 'wait', { durationMs: draw.between(1, 9), next }).id;
const sequence = (draw, scope, next) => block(draw, scope, block(draw, scope, next));

function reset(draw, scope, next) {
  const fields = scope.alone && draw.chance(0.5) ? ['log', 'last'] : [scope.counter];
  return block(draw, scope, add(draw, scope, 'assign', { reset: fields, next }).id);
}

/** Where a step goes that does not go on: back, to an end of its own, nowhere, or round to `merge`. */
function aside(draw, scope, merge) {
  if (scope.heads.length > 0 && draw.chance(0.7)) {
    draw.turns++;
    return draw.pick(scope.heads);
  }
  if (draw.chance(0.5)) return plain(draw, scope, merge);
  draw.turns++;
  if (draw.chance(0.2)) return [];
  const output = { [`at${draw.ids}`]: scope.alone ? read(draw, scope) : true };
  const kinds = [{ output }, { output }, { output, terminate: true }, { failWith: 'No' }];
  const breaks = scope.inLoop && draw.chance(0.6);
  return add(draw, scope, 'end', breaks ? { output, break: true } : draw.pick(kinds)).id;
}

function call(draw, scope, next) {
  const merge = plain(draw, scope, next);
  const keys = { toolName: 'ask', inputMapping: question(draw, scope), outputMapping: { [scope.counter]: '$.result' } };
  const node = add(draw, scope, 'tool', { ...keys, next: merge });
  if (draw.chance(0.15))
    Object.assign(node, { errorNext: node.id, maxVisits: 3, errorMapping: { [scope.counter]: 1 } });
  else if (draw.chance(0.8))
    Object.assign(node, { errorNext: aside(draw, scope, merge), errorMapping: { log: node.id } });
  return node.id;
}

function approval(draw, scope, next) {
  const merge = plain(draw, scope, next);
  const rejection = draw.chance(0.85) && { rejectNext: aside(draw, scope, merge) };
  return add(draw, scope, 'human', { inputMapping: question(draw, scope), next: merge, ...rejection }).id;
}

function choice(draw, scope, next) {
  const merge = plain(draw, scope, next);
  const arms = [block, aside].slice(0, draw.between(1, 2)).map((arm) => arm(draw, scope, merge));
  const cases = arms.map((arm) => ({ when: test(draw, scope), next: arm }));
  return add(draw, scope, 'condition', { branches: cases, defaultNext: block(draw, scope, merge) }).id;
}

function withOwnCounter(draw, scope, schema = scope.schema) {
  const counter = `count${++draw.ids}`;
  schema[counter] = counterField();
  return { ...scope, schema, counter, readable: [...scope.readable, counter] };
}

function branches(draw, scope, next, begin) {
  const join = note(draw, scope, next, { join: draw.pick(['any', 'any', 'all', 'all', 'first']) });
  const scopes = Array.from({ length: draw.between(2, 3) }, () => ({ ...withOwnCounter(draw, scope), alone: false }));
  join.set[scope.counter] = `$.${draw.pick(scopes).counter}`;
  const { turns } = draw;
  const entries = scopes.map((inner) => begin(inner, join.id));
  // Only a join that some branch can turn away from has to be stated.
  if (join.join === 'any' && draw.turns === turns) delete join.join;
  return entries;
}

function fork(draw, scope, next) {
  return plain(
    draw,
    scope,
    branches(draw, scope, next, (inner, join) => block(draw, inner, join)),
  );
}

function cycle(draw, scope, next) {
  const after = plain(draw, scope, next);
  const head = note(
    draw,
    scope,
    [],
    scope.depth + scope.heads.length > 0 || draw.chance(0.8)
      ? { maxVisits: draw.pick(scope.depth + scope.heads.length > 0 ? [2, 3, 4] : [2, 3, 4, 6, 27]) }
      : {},
  );
  if (draw.chance(0.6)) head.errorNext = draw.chance(0.1) ? head.id : after;
  const cases = [{ when: test(draw, scope), next: head.id }];
  const tail = add(draw, scope, 'condition', { branches: cases, defaultNext: after });
  const body = draw.chance(0.3) ? review : block;
  head.next = body(draw, { ...scope, heads: [...scope.heads, head.id] }, tail.id);
  return head.id;
}

/** Reviewers side by side: the first can send the round back, and the others can leave it for an end of their own. */
function review(draw, scope, next) {
  const back = [scope.heads.at(-1)];
  const reviewer = (inner, join) => {
    draw.turns++;
    const rejectNext = back.pop() ?? add(draw, inner, 'end', { output: { [`at${draw.ids}`]: true } }).id;
    const inputMapping = { salt: draw.between(0, 99) * 100 + 50, read: `$.${scope.counter}` };
    return add(draw, inner, 'human', { inputMapping, next: join, rejectNext }).id;
  };
  return plain(draw, scope, branches(draw, scope, next, reviewer));
}

function loop(draw, scope, next) {
  const merge = plain(draw, scope, next);
  const kind = draw.pick([
    { over: [5, 3, 4, 8].slice(draw.between(0, 2)) },
    { times: draw.between(0, 3) },
    { while: test(draw, scope), maxIterations: 3 },
  ]);
  const concurrency = kind.while ? 1 : draw.between(1, 3);
  const own = withOwnCounter(draw, { ...scope, readable: [...scope.readable, 'item', 'index'] }, {});
  const shared = concurrency === 1 && draw.chance(0.7) && { counter: scope.counter };
  const inner = { ...own, ...shared, alone: scope.alone && concurrency === 1, inLoop: true, depth: scope.depth + 1 };
  const results = `results${++draw.ids}`;
  scope.schema[results] = { type: 'array', default: [] };
  return add(draw, scope, 'loop', {
    ...kind,
    concurrency,
    onItemError: draw.pick(['fail', 'skip', 'null']),
    body: { stateSchema: inner.schema, nodes: graph(draw, inner) },
    outputMapping: { [results]: '$.results', [scope.counter]: '$.count', log: results },
    next: merge,
    ...(draw.chance(0.6) && { errorNext: aside(draw, scope, merge) }),
  }).id;
}
