import { StepError } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import { describeExcess } from '../../base/json-size.js';
import type { CallOptions } from '../../nodes/ports.js';
import { excerpt } from '../outbound/failures.js';
import { type Validate, compileSchema } from '../../base/json-schema.js';
import { fitInput } from './fit-input.js';
import type { Invoker, ToolContext, ToolSettings } from './tool.js';

export interface Tool extends Invoker {
  settings: ToolSettings;
  validateInput?: Validate;
  validateOutput?: Validate;
}

export function openTool(settings: ToolSettings, invoker: Invoker): Tool {
  const { inputSchema, outputSchema } = settings;
  return {
    ...invoker,
    settings,
    validateInput: inputSchema === undefined ? undefined : compileSchema(inputSchema),
    validateOutput: outputSchema === undefined ? undefined : compileSchema(outputSchema),
  };
}

export async function callTool(
  context: ToolContext,
  tool: Tool,
  input: JsonObject,
  options: CallOptions,
): Promise<Json> {
  const { result, text } = await tool.invoke(context, acceptInput(tool, input), options);
  const excess = describeExcess(result, context.limits);
  if (excess) {
    throw new StepError('LIMIT_EXCEEDED', `${tool.subject} gave a result that ${excess}.`, {
      hint: 'Ask the tool for less.',
    });
  }
  checkResult(tool, result, text);
  return tool.scrubber.result(result);
}

function acceptInput(tool: Tool, given: JsonObject): JsonObject {
  const { input, problem } = fitInput(tool.validateInput, given);
  if (problem === undefined) return input;
  throw new StepError('TOOL_INPUT_INVALID', `${tool.subject} cannot take this input: ${problem}.`, {
    hint: "Make the node's inputMapping fit the tool's inputSchema.",
  });
}

function checkResult(tool: Tool, result: Json, text = ''): void {
  const mismatch = tool.validateOutput?.(result);
  if (!mismatch) return;
  // A long id is kept as text, yet the server did send the integer that its schema promises.
  if (result !== text && /\d{16}/.test(text) && !tool.validateOutput?.(JSON.parse(text) as Json)) return;
  const problem = excerpt(tool, mismatch.message);
  throw new StepError('TOOL_OUTPUT_INVALID', `${tool.subject} gave a result that does not fit: ${problem}.`, {
    hint: "Ask a developer to compare the tool's outputSchema with what it gives.",
  });
}
