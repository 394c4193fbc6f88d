import { isJsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { PlannedNode, Program } from '../../compiler/program.js';
import type { TracedEvent, TracedStep } from './batch.js';

export function replyIdOf(runId: string, stepNumber: number): string {
  return `${runId}-${stepNumber}`;
}

export function runIdOfReply(replyId: string): string {
  return replyId.slice(0, replyId.lastIndexOf('-'));
}

/** What a completed step says into the chat. Empty if it says nothing. */
export function replyOf({ spec, config }: PlannedNode, step: Pick<TracedStep, 'input' | 'outcome'>): string {
  const place = spec.replyAt?.(config);
  const holder = place?.side === 'input' ? step.input : step.outcome?.output;
  const text = place && isJsonObject(holder) ? holder[place.key] : undefined;
  return typeof text === 'string' ? text : '';
}

/**
 * Makes the REPLY events of a run from its other events. Once a step has ended, its REPLY events add up to its reply,
 * or to nothing unless it completed: whatever else it has streamed is replaced.
 */
export class Replies {
  /** By step. Null where an earlier hold may have streamed something. */
  readonly #streamed: Map<number, string | null>;

  constructor(
    private readonly program: Program,
    restored: TracedStep[],
  ) {
    this.#streamed = new Map(restored.map(({ number }) => [number, null]));
  }

  /** The REPLY that goes before this event, if one does. */
  before(event: TracedEvent, step: TracedStep): TracedEvent | undefined {
    const node = required(this.program.nodes.get(step.nodeId));
    if (!node.spec.replyAt?.(node.config)) return undefined;
    const streamed = this.#streamed.has(step.number) ? this.#streamed.get(step.number) : '';
    if (event.type === 'TOKEN') {
      this.#streamed.set(step.number, (streamed ?? '') + event.text);
      return { ...event, type: 'REPLY', replaces: false };
    }

    // Anything but a token means that the model's text has ended: for a retry, a fallback, a tool call or good.
    this.#streamed.delete(step.number);
    const text = event.type === 'STEP_FINISHED' && step.status === 'COMPLETED' ? replyOf(node, step) : '';
    return text === streamed ? undefined : { ...event, type: 'REPLY', text, replaces: streamed !== '' };
  }
}
