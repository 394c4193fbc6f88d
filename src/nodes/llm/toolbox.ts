import { StepError } from '../../base/errors.js';
import { describeExcess } from '../../base/json-size.js';
import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';
import { listChoices, show } from '../../ir/values/wording.js';
import type { OfferedTool, ToolCall } from '../ports/models.js';
import { type ModelCall, digest } from './ask.js';
import { parsed } from './find-json.js';

/** What came of one call that a model asked for. `input` is null if its arguments could not be read. */
export type ToolUse = { tool: string; input: JsonObject | null } & Outcome;
type Outcome = { result: Json } | { error: string };

export interface Toolbox {
  offered: OfferedTool[];
  /** Makes the call that has this place in the step, unless it has been made. */
  use(place: string, wanted: ToolCall): Promise<ToolUse>;
}

export async function openToolbox(call: ModelCall, names: string[], timeoutMs: number): Promise<Toolbox> {
  const described = await Promise.all(names.map(async (name) => ({ ...(await call.tools.describe(name)), name })));
  const tools = new Map(described.map((tool) => [aliasOf(tool.name), tool]));

  async function use(place: string, wanted: ToolCall): Promise<ToolUse> {
    const tool = tools.get(wanted.name);
    const [given] = parsed(wanted.arguments.trim() || '{}');
    const input = isJsonObject(given) && !describeExcess(given, call.limits) ? given : null;
    if (!tool) {
      const error = `There is no tool ${show(wanted.name)}. Use ${listChoices([...tools.keys()])}.`;
      return { tool: wanted.name, input, error };
    }
    const { name, idempotent } = tool;
    if (!input) return { tool: name, input, error: 'The arguments must be one JSON object.' };

    const outcome = await call.once<Outcome>(place, { idempotent, tool: name }, async (idempotencyKey) => {
      try {
        const result = await call.timed(
          (signal) => call.tools.call(name, input, { signal, idempotencyKey }),
          timeoutMs,
        );
        return { result };
      } catch (error) {
        // A model that is told of a failure may call again, which is safe only if the call is known to have ended.
        if (call.signal.aborted || !(error instanceof StepError) || (!idempotent && isInDoubt(error))) throw error;
        return { error: error.message };
      }
    });
    return { tool: name, input, ...outcome };
  }

  const offered = [...tools].map(([alias, { name, description, inputSchema }]) => ({
    name: alias,
    description: description ?? name,
    inputSchema: { properties: {}, ...(isJsonObject(inputSchema) && inputSchema), type: 'object' },
  }));
  return { offered, use };
}

function isInDoubt({ code, options }: StepError): boolean {
  return code === 'TIMEOUT' || (code === 'CONNECTION_FAILED' && !options.unsent);
}

/** Providers take only short ASCII names. */
function aliasOf(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]+/g, '_').slice(0, 48)}_${digest(name)}`;
}
