import { StepError } from '../../base/errors.js';
import { compileSchema } from '../../base/json-schema.js';
import type { Json, JsonObject } from '../../base/json.js';
import { type Endpoint, createEndpoint } from '../outbound/endpoint.js';
import { excerpt } from '../outbound/failures.js';
import type { Definition } from '../registry/kind.js';
import { createScrubber } from '../secrets/scrubber.js';
import { fitInput } from '../tools/fit-input.js';

export interface AgentSettings {
  description?: string;
  inputSchema: Json;
  outputSchema: Json;
  /** Missing for a remote agent. */
  workflowId?: string;
}

/** The URL is here because any part of it may be a credential. */
export interface AgentSecrets {
  http?: { url: string; headers: Record<string, string> };
}

/** Its checks throw a `StepError`, and nothing that it gives back holds one of its secrets. */
export interface Agent {
  workflowId?: string;
  remote?: { url: string; endpoint: Endpoint };
  acceptInput(input: JsonObject): JsonObject;
  acceptOutput(output: Json): Json;
  /** The error of a step whose agent has said that it failed. */
  failure(message: string): StepError;
}

export function openAgent(stored: Definition<AgentSettings, AgentSecrets> & { kind: string; global: boolean }): Agent {
  const { name, settings, secrets } = stored;
  const { http } = secrets;
  const remote = http && { url: http.url, endpoint: createEndpoint(stored, http.url, http.headers) };
  const scrubber = remote?.endpoint.scrubber ?? createScrubber([]);
  const validateInput = compileSchema(settings.inputSchema);
  const validateOutput = compileSchema(settings.outputSchema);
  const subject = `The agent "${name}"`;

  return {
    workflowId: settings.workflowId,
    remote,
    acceptInput(given) {
      const { input, problem } = fitInput(validateInput, given);
      if (problem === undefined) return input;
      throw new StepError('AGENT_INPUT_INVALID', `${subject} cannot take this input: ${problem}.`, {
        hint: "Make the node's inputMapping fit the agent's inputSchema.",
      });
    },
    acceptOutput(output) {
      const mismatch = validateOutput(output);
      if (!mismatch) return scrubber.result(output);
      const problem = excerpt({ scrubber }, mismatch.message);
      throw new StepError('AGENT_OUTPUT_INVALID', `${subject} gave an output that does not fit: ${problem}.`, {
        hint: "Ask a developer to compare the agent's outputSchema with what it gives.",
      });
    },
    failure: (message) =>
      new StepError('AGENT_FAILED', `${subject} reported an error: ${excerpt({ scrubber }, message)}`, {
        hint: 'Add a `retry` to ask it again, or an `errorNext` to go on without it.',
      }),
  };
}
