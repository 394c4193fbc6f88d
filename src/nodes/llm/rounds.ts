import { StepError } from '../../base/errors.js';
import type { ChatMessage } from '../ports/models.js';
import { NO_USAGE, addUsage } from '../usage.js';
import { type Answered, type ModelCall, type Question, ask, digest } from './ask.js';
import type { ToolUse, Toolbox } from './toolbox.js';

export type Round = { text: string; calls: ToolUse[] };

/** A reply, with the correction that came before it if one did. */
type Turn = { correction: ChatMessage[]; reply: Answered };

interface Conversation {
  models: string[];
  question: Question;
  /** Why the last attempt's answer did not fit. */
  correction: ChatMessage[];
  toolbox: Toolbox;
  maxRounds: number;
}

/**
 * Lets the model call tools until it answers. Each reply that calls tools is recorded before they run, so any later
 * attempt rebuilds the same conversation and goes on from its end. The answer is recorded as the step's result.
 */
export async function askWithTools(
  call: ModelCall,
  conversation: Conversation,
): Promise<Answered & { rounds: Round[] }> {
  const { toolbox, maxRounds } = conversation;
  const messages = [...conversation.question.messages];
  const rounds: Round[] = [];
  let { models, correction } = conversation;
  let usage = NO_USAGE;

  async function takeTurn(name: string): Promise<Turn> {
    const recorded = await call.recall<Turn>(name);
    if (recorded) return recorded;
    const question = { ...conversation.question, messages: [...messages, ...correction], tools: toolbox.offered };
    const turn = { correction, reply: await ask(call, models, question) };
    // A model that has failed is not waited for again in each round.
    models = models.slice(models.indexOf(turn.reply.model));
    if (turn.reply.toolCalls.length === 0) return turn;
    if (rounds.length === maxRounds) throw tooManyRounds(maxRounds);
    if (turn.reply.toolCalls.length > call.limits.roundToolCalls) throw tooManyCalls(call.limits.roundToolCalls);
    return call.once(name, { idempotent: true }, async () => turn);
  }

  for (;;) {
    const name = `round-${rounds.length + 1}`;
    const { reply, correction: added } = await takeTurn(name);
    usage = addUsage(usage, reply.usage);
    if (reply.toolCalls.length === 0) return { ...reply, usage, rounds };

    if (digest(added) === digest(correction)) correction = [];
    const calls: ToolUse[] = [];
    for (const wanted of reply.toolCalls) calls.push(await toolbox.use(`${name}-call-${calls.length + 1}`, wanted));
    messages.push(...added, ...messagesOf(reply, calls));
    rounds.push({ text: reply.text, calls });
  }
}

function messagesOf({ text, toolCalls, thoughts }: Answered, uses: ToolUse[]): ChatMessage[] {
  // Servers parse the arguments of earlier calls, and refuse a conversation that holds broken ones.
  const sound = toolCalls.map((call, index) => ({ ...call, arguments: JSON.stringify(uses[index]?.input ?? {}) }));
  const results = uses.map((use, index): ChatMessage => {
    const told = 'error' in use ? { error: use.error } : use.result;
    const content = typeof told === 'string' && told !== '' ? told : JSON.stringify(told);
    return { role: 'tool', toolCallId: toolCalls[index]?.id ?? '', content, failed: 'error' in use };
  });
  return [{ role: 'assistant', content: text, toolCalls: sound, thoughts }, ...results];
}

function tooManyRounds(maxRounds: number): StepError {
  return new StepError('TOOL_ROUND_LIMIT', `The model still asked for tools after round ${maxRounds}, its last.`, {
    hint: 'Say in the prompt when to stop, or raise `maxToolRounds`.',
  });
}

function tooManyCalls(limit: number): StepError {
  return new StepError('LIMIT_EXCEEDED', `The model asked for more than the limit of ${limit} tool calls at once.`, {
    hint: 'Use a loop for work on many items.',
  });
}
