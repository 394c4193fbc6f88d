import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { StepError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { Program } from '../../compiler/program.js';
import { emptyRunState } from '../../compiler/run-state.js';
import { Stepper } from '../../compiler/stepper.js';
import { type Due, type Given, childInput, childReply, deadlineOf, dueOf } from './answers.js';
import { MemoryHost, type Opening } from './memory-host.js';
import type { Place, Question, Rehearsal, Script } from './rehearsal.js';

const YIELD_EVERY_MS = 10;
const DEFAULT_TIMEOUT_MS = 30_000;

/** Lets other work have the event loop now and then, and says whether to go on. */
type Pace = () => Promise<boolean>;

/**
 * Runs a program in memory, on the stepper of real runs. Whatever would leave the process is put to `answer` instead.
 * Answers come in the order of a virtual clock, and then of asking, so a script always gives the same rehearsal.
 */
export function rehearse<Runnable extends Program>(script: Script<Runnable>): Promise<Rehearsal> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = script;
  const began = performance.now();
  let yielded = -Infinity;
  return rehearseAt(script, [], async () => {
    if (performance.now() - yielded >= YIELD_EVERY_MS) {
      await yieldToEventLoop();
      yielded = performance.now();
    }
    return !signal?.aborted && performance.now() - began < timeoutMs;
  });
}

async function rehearseAt<Runnable extends Program>(script: Script<Runnable>, path: Place[], pace: Pace) {
  const { program } = script;
  const host = new MemoryHost(script);
  const stepper = new Stepper(program, emptyRunState(), host);
  const due = new Map<Opening, Due>();
  const unanswered: Rehearsal['unanswered'] = [];
  const nodeOf = ({ step }: Opening) => required(program.nodes.get(host.stepOf(step).nodeId));

  function questionOf(opening: Opening): Question {
    const { iteration, visit, attempts, input = null } = host.stepOf(opening.step);
    return { path, node: nodeOf(opening), iteration, visit, attempt: attempts, input };
  }

  async function descend(opening: Opening, question: Question): Promise<Given | Rehearsal['unanswered']> {
    const { node, iteration, visit } = question;
    const child = await script.loadChild?.(program, node);
    if (!child) return [question];
    const input = childInput(child, question);
    if (input instanceof StepError) return { error: input };
    const { scope } = opening.step;
    const recordings = scope === undefined ? undefined : script.recordingsOfChild?.(child, scope);
    const inner = { ...script, program: child, input, recordings, mocks: {}, now: host.now() };
    const rehearsal: Rehearsal = await rehearseAt(inner, [...path, { nodeId: node.id, iteration, visit }], pace);
    host.stepOf(opening.step).child = rehearsal;
    if (rehearsal.output ?? rehearsal.error) return childReply(question, rehearsal, host.time);
    // A child that only waits for what never comes is as late as that is.
    return rehearsal.unanswered.every(({ overdue }) => overdue) ? 'overdue' : rehearsal.unanswered;
  }

  async function ask(opening: Opening): Promise<Due | undefined> {
    if (opening.request?.kind === 'timer') return deadlineOf(opening);
    const question = questionOf(opening);
    const asked = (await script.answer(question)) ?? [question];
    const reply = asked === 'descend' ? await descend(opening, question) : asked;
    if (!Array.isArray(reply)) return dueOf(opening, question, reply, host.time);
    host.stepOf(opening.step).status = 'UNANSWERED';
    unanswered.push(...reply);
    return undefined;
  }

  function nextDue(): [Opening, Due] | undefined {
    let next: [Opening, Due] | undefined;
    for (const [opening, coming] of due) {
      // Nobody knows whether a loop, or a wait for an agent, would be late while a step of it is unanswered.
      const inDoubt = unanswered.length > 0 && (opening.step.passes ?? nodeOf(opening).awaits) !== undefined;
      if (!host.isOpen(opening)) due.delete(opening);
      else if (!inDoubt && (!next || coming.at < next[1].at)) next = [opening, coming];
      if (next && next[1].at <= host.time) break;
    }
    return next;
  }

  function end(status?: 'STOPPED'): Rehearsal {
    const { steps, ending } = host;
    const shared = { steps, unanswered, finishedAt: host.now() };
    if (status) return { ...shared, status };
    if (unanswered.length > 0) return { ...shared, status: 'UNANSWERED' };
    if (ending) return { ...shared, ...ending, status: 'output' in ending ? 'COMPLETED' : 'FAILED' };
    const late = [...host.open.values()]
      .filter(({ request }) => request?.kind !== 'timer')
      .flatMap((open) => host.stepOf(open.step).child?.unanswered ?? [{ ...questionOf(open), overdue: true as const }]);
    return { ...shared, unanswered: late, status: 'UNANSWERED' };
  }

  while (await pace()) {
    if (host.ending) return end();
    if (stepper.beginNext()) continue;
    const opening = host.opened.shift();
    if (opening) {
      const coming = host.isOpen(opening) ? await ask(opening) : undefined;
      if (coming) due.set(opening, coming);
      continue;
    }
    const next = nextDue();
    if (!next) return end();
    const [{ step }, { at, answer }] = next;
    due.delete(next[0]);
    host.time = Math.max(host.time, at);
    stepper.take(step, answer);
  }
  return end('STOPPED');
}
