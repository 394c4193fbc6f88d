import { createHash } from 'node:crypto';
import { StepError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { CallContext } from '../node-type.js';
import type { ChatMessage, ChatReply, ChatRequest } from '../ports/models.js';

export type ModelCall = Omit<CallContext<unknown, unknown>, 'input'>;
export type Question = Pick<ChatRequest, 'messages' | 'temperature' | 'maxTokens' | 'options' | 'tools'>;
export type Answered = ChatReply & { model: string };

/** These hold for every model alike. */
const OVER_QUOTA = new Set(['QUOTA_EXCEEDED', 'BUDGET_EXCEEDED']);

/** Asks each model in turn until one answers. Each has the step's whole timeout, so a silent one is passed over too. */
export async function ask(call: ModelCall, names: string[], question: Question): Promise<Answered> {
  const { models, report } = call;
  const failures: StepError[] = [];

  for (const model of names) {
    const failure = failures.at(-1);
    if (failure) report.progress(`Falling back to the model "${model}". ${failure.message}`);
    const request = {
      ...question,
      // Under the key of another request, a provider may replay the reply to that one.
      idempotencyKey: `${call.idempotencyKey}-${digest([model, question.messages])}`,
      onToken: (text: string) => report.token(text),
      onUsage: (usage: ChatReply['usage']) => report.usage(usage),
    };
    try {
      return { ...(await call.timed((signal) => models.chat(model, { ...request, signal }))), model };
    } catch (error) {
      if (call.signal.aborted || !(error instanceof StepError) || OVER_QUOTA.has(error.code)) throw error;
      failures.push(error);
    }
  }
  // Another attempt is worth making if any of them may answer it.
  throw failures.findLast(({ options }) => options.retryable) ?? required(failures.at(-1));
}

/** Shows the model a reply of its own that did not fit, and says why. */
export function correction(reply: unknown, why: string | undefined): ChatMessage[] {
  if (typeof reply !== 'string') return [];
  return [
    // Some providers refuse a message with no content.
    { role: 'assistant', content: reply || '(no reply)' },
    { role: 'user', content: `That reply could not be used. ${why}\nReply again, with only the answer.` },
  ];
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 8);
}
