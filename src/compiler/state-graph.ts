import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
// The main entry turns on AsyncLocalStorage, which slows every promise of the process.
import {
  Annotation,
  type BaseCheckpointSaver,
  Command,
  END,
  GraphInterrupt,
  START,
  StateGraph,
} from '@langchain/langgraph/web';
import { required } from '../base/required.js';
import { canMove } from './can-move.js';
import { runTimeout } from './errors.js';
import type { Host } from './host.js';
import type { PlannedNode, Program } from './program.js';
import { type RunState, emptyRunState, liveSteps } from './run-state.js';
import { Stepper } from './stepper.js';

const YIELD_EVERY_MS = 10;
/** Pure steps share a task, and so a commit. This bounds how late the trace shows them and a cancel is noticed. */
const LONGEST_TASK_MS = 100;
/** A task costs more than a quick call and its commit together, so for this long such calls share one. */
const QUICK_CALLS_MS = 1000;
const OPEN = 'open';
/** With one of these set, LangGraph reports every tenant's runs to LangSmith, and no option turns that off. */
const TRACING_SWITCHES = [
  'LANGSMITH_TRACING',
  'LANGSMITH_TRACING_V2',
  'LANGCHAIN_TRACING',
  'LANGCHAIN_TRACING_V2',
  'LANGCHAIN_VERBOSE',
];

const State = Annotation.Root({ run: Annotation<RunState> });
const Context = Annotation.Root({ host: Annotation<Host> });

const graphs = new WeakMap<Program, ReturnType<typeof compileGraph>>();

/**
 * Each IR node is a node of the graph, and the run stands at the node of its oldest step that can move. A task takes
 * the answers that have come, runs the steps that are ready, and goes to where the run then stands. LangGraph does the
 * checkpoints, the interrupts and the resuming. Its edges cannot express joins, so the router chooses each `goto`.
 */
function compileGraph(program: Program) {
  const task = async ({ run }: typeof State.State, { context }: { context?: typeof Context.State }) => {
    const { host } = required(context);
    const began = performance.now();
    await advance(program, run, host);
    while (host.commit && performance.now() - began < QUICK_CALLS_MS && isCalling(run)) {
      await host.commit(run);
      await advance(program, run, host);
    }
    return new Command({ update: { run }, goto: nextNode(program, run) });
  };

  const names = (nodes: PlannedNode[]) => nodes.map(graphNodeName);
  const startsOf = (graph: Program['graphs'][number] | undefined) =>
    graph?.starts.map((rank) => required(graph.nodes[rank])) ?? [];

  const builder = new StateGraph(State, Context).addNode<string>(OPEN, task, {
    ends: names(startsOf(program.graphs[0])),
  });
  for (const node of program.nodes.values()) {
    const targets = [...node.exits.values()].flat().map((id) => required(program.nodes.get(id)));
    builder.addNode(graphNodeName(node), task, { ends: [...names([...targets, ...startsOf(node.body)]), END] });
  }
  return builder.addEdge(START, OPEN).compile();
}

/** Drives a run until it ends or is parked. `resume` goes on from the checkpoint that the checkpointer holds. */
export async function invokeGraph(
  program: Program,
  options: { runId: string; host: Host; checkpointer: BaseCheckpointSaver; resume: boolean },
): Promise<void> {
  for (const name of TRACING_SWITCHES) delete process.env[name];
  const graph = graphs.get(program) ?? compileGraph(program);
  graphs.set(program, graph);
  // The graph is shared by every run of its version, and the checkpointer belongs to this one. `invoke` has no public
  // option for it.
  const bound = Object.create(graph, { checkpointer: { value: options.checkpointer } }) as typeof graph;
  await bound.invoke(options.resume ? null : { run: emptyRunState() }, {
    configurable: { thread_id: options.runId },
    context: { host: options.host },
    durability: 'sync',
    // A step may take any number of tasks, by its retries. The stepper enforces `maxSteps`.
    recursionLimit: Number.MAX_SAFE_INTEGER,
  });
}

/** Changes `run` in place: it has been committed before it is advanced again. */
async function advance(program: Program, run: RunState, host: Host): Promise<void> {
  const stepper = new Stepper(program, run, host);
  const steps = liveSteps(run);
  const received = await host.receive(host.draining || !canMove(run));
  // LangGraph's `interrupt()` finds its task through AsyncLocalStorage, which is off.
  if (!received) throw new GraphInterrupt([{ value: 'parked' }]);

  const asked = new Map(steps.map((step) => [step.number, { step, failures: step.failures }]));
  for (const answer of received.answers) {
    const { step, failures } = asked.get(answer.step) ?? {};
    // One answer can fail a loop's attempt, through a pass, and the next be the deadline of that same attempt.
    if (step && step.failures === failures) stepper.take(step, answer);
  }
  if (received.timeIsUp) stepper.end({ error: runTimeout(required(program.workflow.limits.timeoutMs)) });

  const began = performance.now();
  let yielded = began;
  while (!host.draining && stepper.beginNext()) {
    const now = performance.now();
    if (now - yielded < YIELD_EVERY_MS) continue;
    if (now - began > LONGEST_TASK_MS) return;
    await yieldToEventLoop();
    yielded = performance.now();
  }
}

function isCalling(run: RunState): boolean {
  return Object.values(run.frames).some(({ steps }) => Object.values(steps).some(({ phase }) => phase === 'calling'));
}

function nextNode(program: Program, run: RunState): string {
  const steps = liveSteps(run);
  const step = steps.find(({ phase }) => phase === 'ready') ?? steps.find(({ phase }) => phase !== 'looping');
  if (!step) return END;
  const graph = required(program.graphs[required(run.frames[step.frame]).graph]);
  return graphNodeName(required(graph.nodes[step.rank]));
}

/** Node ids are any text, and LangGraph refuses a name that equals a channel's or holds `:` or `|`. */
function graphNodeName({ graph, rank }: PlannedNode): string {
  return `n${graph.index}_${rank}`;
}
