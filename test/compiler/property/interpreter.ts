import { answer, createState, evaluate, holds } from './data.js';
import { nest, reachable, startsOf, successors } from './shape.js';

/*
 * The language's meaning, with no scheduler: one node after another in the order of the edges, and a
 * cycle round by round. It shares no code with the product.
 *
 * Timing may cut a step short, so `seen` (the trace, by step key) says whether each step got to finish,
 * and nothing else. Every cut needs an excuse: a `first` join after it ran, or its graph was stopped.
 * Where the trace has ticks of a clock, the tick at which each step has to start is worked out too.
 */

/** `pass` is empty for the run itself, and else the `passKey` of the loop's step. */
export const stepKey = (pass, nodeId, visit) => `${pass}${nodeId}(${visit})`;
export const passKey = (loopKey, index) => `${loopKey}[${index}]/`;

const nestings = new WeakMap();
const finished = (step) => step?.status === 'COMPLETED' || step?.status === 'FAILED';
const latest = (edges) => Math.max(...edges.map((edge) => edge.at));

export function interpret(workflow, seen) {
  const run = { seen, steps: new Map(), skipped: [], endings: [], deadlines: [], features: new Set() };
  const state = createState(workflow.stateSchema);
  const graph = runGraph(run, workflow.nodes, state, '', 0);
  const outcomes = [...run.endings, ...graph.failures.map((code) => ({ status: 'FAILED', code }))];
  const stopped = outcomes.length > 0;
  return {
    ...run,
    stopped,
    outcomes: stopped ? outcomes : [{ status: 'COMPLETED', output: graph.output }],
    unexcused: stopped ? [] : graph.cuts.map((cut) => cut.key),
  };
}

function runGraph(run, nodes, state, pass, at) {
  const graph = {
    run,
    nodes,
    state,
    pass,
    at,
    endedAt: at,
    visits: new Map(),
    outputs: new Map(),
    cuts: [],
    failures: [] as string[],
    brokeAt: undefined,
  };
  if (!nestings.has(nodes)) nestings.set(nodes, nest(nodes));
  runParts(graph, nestings.get(nodes), [], { limit: 25, heads: [] });
  const ends = nodes.filter((node) => graph.outputs.has(node.id));
  const byDefault = pass === '' ? state.values() : {};
  const output = Object.assign({}, ...ends.map((end) => graph.outputs.get(end.id) ?? byDefault));
  if (graph.failures.length === 0 && graph.cuts.length === 0) {
    const idle = nodes.filter((node) => !graph.visits.has(node.id));
    run.skipped.push(...idle.map((node) => pass + node.id));
  }
  return { ...graph, output };
}

/** Gives the edges out of every node in `parts`, each taken or ruled out. */
function runParts(graph, parts, entering, round) {
  const edges = [];
  for (const part of parts) {
    const id = part.head ?? part.node.id;
    const incoming = id === round.heads.at(-1) ? entering : edges.filter((edge) => edge.to === id);
    edges.push(...(part.node ? runNode(graph, part.node, incoming, round) : runCycle(graph, part, incoming, round)));
  }
  return edges;
}

function runCycle(graph, { head, members, parts }, entering, outer) {
  const limit = Math.max(outer.limit, ...members.map((node) => node.maxVisits ?? 0));
  const heads = [...outer.heads, head];
  // A `first` join does not wait to learn whether the round goes back.
  const races = ({ to }) => !heads.includes(to) && graph.nodes.some((node) => node.id === to && node.join === 'first');
  for (let incoming = entering; ;) {
    const edges = runParts(graph, parts, incoming, { limit, heads });
    const at = latest(edges);
    const exits = edges.filter((edge) => !members.some((node) => node.id === edge.to));
    const left = exits.map((edge) => (edge.taken && races(edge) ? edge : { ...edge, at }));
    if (!edges.some((edge) => edge.to === head && edge.taken) || exits.some((edge) => edge.taken && races(edge)))
      return left;
    const key = stepKey(graph.pass, head, graph.visits.get(head) + 1);
    if (!seenInRound(graph, key, outer.heads)) {
      graph.cuts.push({ key, nodeId: head });
      return left;
    }
    graph.run.features.add(heads.length > 1 ? 'nested cycle' : 'cycle');
    if (exits.some((edge) => edge.taken)) graph.run.features.add('cancelled exit');
    incoming = [{ taken: true, at }];
  }
}

function runNode(graph, node, incoming, round) {
  const { run } = graph;
  const leave = (next, at) =>
    [...new Set(successors(node))].map((to) => ({ to, at, taken: [next].flat().includes(to) }));
  const arrived = incoming.filter((edge) => edge.taken);
  const races = node.join === 'first' && arrived.length > 0;
  const at = races ? Math.min(...arrived.map((edge) => edge.at)) : Math.max(graph.at, latest(incoming));
  if (node.type !== 'start' && arrived.length < (node.join === 'all' ? incoming.length : 1)) {
    if (arrived.length > 0) run.features.add('all join skipped');
    return leave([], at);
  }
  if (arrived.length > 1 || races) run.features.add(`${node.join ?? 'any'} join`);
  if (races) endRace(graph, node, round, at);

  const visit = (graph.visits.get(node.id) ?? 0) + 1;
  const key = stepKey(graph.pass, node.id, visit);
  const seen = seenInRound(
    graph,
    key,
    round.heads.filter((head) => head !== node.id),
  );
  const limit = node.maxVisits ?? round.limit;
  if (seen) graph.visits.set(node.id, visit);
  graph.endedAt = Math.max(graph.endedAt, seen?.endedAt ?? at);
  const passes = seen && visit <= limit && node.type === 'loop' ? runLoop(graph, node, key, at) : undefined;
  if (!finished(seen)) {
    graph.cuts.push({ key, nodeId: node.id });
    if (seen) run.steps.set(key, { status: 'TERMINATED', at });
    return leave([], seen?.endedAt ?? at);
  }
  graph.cuts.push(...(passes?.cuts ?? []).map((cut) => ({ ...cut, nodeId: node.id })));

  const result = visit > limit ? { codes: ['VISIT_LIMIT'] } : (passes ?? perform(graph, node, at));
  run.steps.set(key, { status: result.codes ? 'FAILED' : 'COMPLETED', at });
  run.features.add(result.codes?.[0] ?? node.type);
  const write = (mapping, from) => {
    for (const [field, value] of Object.entries(evaluate(mapping ?? {}, from))) graph.state.write(field, value);
  };
  if (!result.codes) {
    write(node.outputMapping, result.value);
    return leave(result.next ?? node.next, seen.endedAt);
  }
  if (node.errorNext === undefined || visit > limit + 1) {
    graph.failures.push(...result.codes);
    run.deadlines.push({ within: graph.pass, at: seen.endedAt });
    return leave([], seen.endedAt);
  }
  write(node.errorMapping, {});
  run.features.add(round.heads.includes(node.errorNext) ? 'error edge back' : 'error edge');
  return leave(node.errorNext, seen.endedAt);
}

/** A node that lost a race makes the same visit in a later round, which must not be taken for this one. */
function seenInRound({ run, pass, visits }, key, heads) {
  const step = run.seen.get(key);
  const nextRounds = heads.map((head) => run.seen.get(stepKey(pass, head, visits.get(head) + 1)));
  return nextRounds.some((next) => next?.number < step?.number) ? undefined : step;
}

function endRace(graph, join, { heads }, at) {
  const barred = heads.filter((head) => head !== join.id);
  const later = heads.includes(join.id) ? reachable(graph.nodes, join.id, barred) : new Set();
  const before = graph.nodes
    .map(({ id }) => id)
    .filter((id) => !later.has(id) && reachable(graph.nodes, id, barred).has(join.id));
  for (const id of before.filter((begun) => graph.visits.has(begun)))
    graph.run.deadlines.push({ within: stepKey(graph.pass, id, graph.visits.get(id)), at });
  const rest = graph.cuts.filter((cut) => !before.includes(cut.nodeId));
  if (rest.length < graph.cuts.length) graph.run.features.add('race lost');
  graph.cuts = rest;
}

function perform(graph, node, at) {
  const values = graph.state.values();
  switch (node.type) {
    case 'assign':
      for (const field of node.reset ?? []) graph.state.reset(field);
      if (node.reset) graph.run.features.add('reset');
      for (const [field, value] of Object.entries(evaluate(node.set ?? {}, values))) graph.state.write(field, value);
      return {};
    case 'condition':
      return { next: node.branches.find(({ when }) => holds(when, values))?.next ?? node.defaultNext };
    case 'tool': {
      const { ok, value } = answer(evaluate(node.inputMapping, values));
      return ok ? { value: { result: value } } : { codes: ['HTTP_ERROR'] };
    }
    case 'human':
      if (answer(evaluate(node.inputMapping, values)).ok) return {};
      return node.rejectNext === undefined ? { codes: ['REJECTED'] } : { next: node.rejectNext };
    case 'end': {
      const output = node.output && evaluate(node.output, values);
      if (node.failWith) return { codes: ['WORKFLOW_FAILED'] };
      graph.outputs.set(node.id, output);
      if (node.break) graph.brokeAt = Math.min(at, graph.brokeAt ?? at);
      if (node.terminate) {
        graph.run.features.add('terminate');
        graph.run.deadlines.push({ within: '', at });
        graph.run.endings.push({ status: 'COMPLETED', output });
      }
      return {};
    }
    default:
      return {};
  }
}

function runLoop(graph, node, key, at) {
  const { run } = graph;
  const { body, concurrency = 1, onItemError = 'fail' } = node;
  const items = node.over ?? Array.from({ length: node.times ?? node.maxIterations + 1 }, (_, index) => index);
  const passes = [];
  const failed = (pass) => pass.failures.length > 0;
  const stoppedAt = (pass) => pass.brokeAt ?? (failed(pass) && onItemError === 'fail' ? pass.endedAt : undefined);
  for (const [index, item] of items.entries()) {
    const freedAt = passes.map((pass) => pass.endedAt).toSorted((a, b) => a - b)[index - concurrency] ?? at;
    const stops = passes.flatMap((pass) => stoppedAt(pass) ?? []);
    const began = run.seen.has(stepKey(passKey(key, index), startsOf(body.nodes)[0], 1));
    // A pass that was under way when another stopped the loop goes on. Within one tick, only the trace can tell.
    const underWay = index < concurrency || (concurrency > 1 && began && stops.every((stop) => stop >= freedAt));
    if (stops.length > 0 && !underWay) break;
    if (node.while && !holds(node.while, graph.state.values())) break;
    if (index === node.maxIterations) return { codes: ['ITERATION_LIMIT'] };

    const state = createState({ ...body.stateSchema, item: { default: item }, index: { default: index } }, graph.state);
    const pass = runGraph(run, body.nodes, state, passKey(key, index), freedAt);
    passes.push(pass);
    if (index > 0 && concurrency > 1) run.features.add('concurrent loop');
    if (graph.pass !== '') run.features.add('nested loop');
    if (pass.brokeAt !== undefined) run.features.add('break');
    if (failed(pass)) run.features.add(`onItemError ${onItemError}`);
  }
  if (onItemError === 'fail' && passes.some(failed)) {
    run.deadlines.push({ within: `${key}[`, at: Math.min(...passes.filter(failed).map((pass) => pass.endedAt)) });
    return { codes: passes.flatMap((pass) => pass.failures) };
  }
  const results = passes.flatMap((pass) => (failed(pass) ? (onItemError === 'null' ? [null] : []) : [pass.output]));
  const cuts = passes.flatMap((pass) => (failed(pass) ? [] : pass.cuts));
  return { value: { results, count: results.length }, cuts };
}
