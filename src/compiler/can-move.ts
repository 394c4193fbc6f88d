import { LAST } from './recorded-step.js';
import { type LiveStep, type RunState, liveSteps } from './run-state.js';

/** Whether a stepper would find anything to do without an answer. */
export function canMove(state: RunState): boolean {
  const steps = liveSteps(state);
  if (steps.some(({ leads }) => leads)) return false;
  if (steps.some(({ phase, held }) => phase === 'ready' || (held && held.turn < LAST))) return true;
  return steps.some(({ held }) => held) && !steps.some(isUnderWay);
}

function isUnderWay({ phase, awaits }: LiveStep): boolean {
  return phase === 'calling' || phase === 'backingOff' || (phase === 'waiting' && awaits === undefined);
}
