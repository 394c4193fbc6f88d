import { z } from 'zod';
import { type Json, type JsonObject, isJsonObject } from '../../../base/json.js';
import { quote } from '../../../ir/findings.js';
import { labelOf } from '../names.js';
import { Untranslatable, members, objectAt, objectsIn, readShape, selector, text, textOf } from '../shapes.js';
import type { IrNode, Step, Translator } from '../step.js';
import { liquidOf } from '../values/syntax.js';
import { templateOf } from '../values/text.js';
import { FILES, LIST, TEXT } from '../values/types.js';
import { USAGE, memoryOf, memorySchema, modelKeys, modelSchema } from './model.js';
import { CALL_TIMEOUT_MS, inputsOf, resultMapping, toolNameOf } from './tool.js';

const agentSchema = z.object({
  agent_strategy_provider_name: text,
  agent_strategy_name: text,
  agent_parameters: members,
  memory: memorySchema,
});
type Agent = z.output<typeof agentSchema>;

const OWN_PARAMETERS = ['model', 'tools', 'instruction', 'query', 'maximum_iterations'];
const USUAL_ROUNDS = 3;
const MOST_ROUNDS = 100;
const MOST_TOOLS = 128;

/** Dify's own strategies are a model with tools. Any other is a plugin's code, for which an agent has to be registered. */
export const agent: Translator = (step) => {
  const data = readShape(agentSchema, step.block.data);
  const strategy = labelOf(data.agent_strategy_name);
  if (strategy === '') throw new Untranslatable('it names no strategy');
  if (data.agent_strategy_provider_name.startsWith('langgenius/agent/')) return [withTools(step, data)];

  step.warn(
    `Its strategy is a plugin's code, which the export does not hold. It now calls the agent ${quote(strategy)} with the same parameters.`,
    'Register an agent of that name, or replace the node with an `llm` that has `tools`.',
  );
  const inputMapping = inputsOf(step, data.agent_parameters);
  if ('tools' in inputMapping) inputMapping.tools = toolsOf(data).map((tool) => toolNameOf(step, tool));
  return [{ id: step.id, type: 'agent', agent: strategy, inputMapping, outputMapping: resultMapping(step, 'output') }];
};

function withTools(step: Step, data: Agent): IrNode {
  const parameter = (name: string) => objectAt(data.agent_parameters, name);
  const said = (name: string) => {
    const { type, value } = parameter(name);
    return type === 'variable'
      ? `{{ ${liquidOf(step.read(readShape(selector, value)))} }}`
      : templateOf(step, textOf(value));
  };
  const tools = [...new Set(toolsOf(data).map((tool) => toolNameOf(step, tool)))];
  const [systemTemplate, promptTemplate] = [said('instruction') || undefined, said('query') || undefined];
  if (!systemTemplate && !promptTemplate) throw new Untranslatable('it has no instruction and no query');
  if (tools.length > MOST_TOOLS) throw new Untranslatable(`it has more than ${MOST_TOOLS} tools`);
  warnOfChanges(step, data);

  const rounds = Math.trunc(Number(textOf(parameter('maximum_iterations').value))) || USUAL_ROUNDS;
  return {
    id: step.id,
    type: 'llm',
    ...modelKeys(step, readShape(modelSchema, parameter('model').value)),
    systemTemplate,
    promptTemplate,
    memory: data.memory?.window.enabled ? memoryOf(step, data.memory) : undefined,
    ...(tools.length > 0 && {
      tools,
      maxToolRounds: Math.min(Math.max(rounds, 1), MOST_ROUNDS),
      toolTimeoutMs: CALL_TIMEOUT_MS,
    }),
    outputMapping: step.gives({
      text: [TEXT, '$.text'],
      usage: USAGE,
      files: [FILES, []],
      json: [LIST, tools.length > 0 ? '$.rounds' : []],
    }),
  };
}

function warnOfChanges(step: Step, data: Agent): void {
  const isSet = (entry: Json | undefined) => {
    const value = isJsonObject(entry) ? (entry.value ?? null) : (entry ?? null);
    return value !== null && value !== '' && !(Array.isArray(value) && value.length === 0);
  };
  for (const tool of toolsOf(data)) {
    const fixed = Object.entries({ ...objectAt(tool, 'settings'), ...objectAt(tool, 'parameters') })
      .filter(([, entry]) => isSet(entry))
      .map(([name, entry]) => `${name} = ${JSON.stringify(isJsonObject(entry) ? entry.value : entry)}`);
    if (fixed.length === 0) continue;
    step.warn(
      `The model now chooses every input of ${quote(toolNameOf(step, tool))}. In Dify these were fixed: ${fixed.join(', ')}.`,
      'Fix them where the tool is registered.',
    );
  }
  for (const [name, entry] of Object.entries(data.agent_parameters)) {
    if (OWN_PARAMETERS.includes(name) || !isSet(entry)) continue;
    step.warn(`Its parameter ${quote(name)} was left out.`, 'Put what the model needs into the prompt.');
  }
  if (step.isRead('json') || step.isRead('files')) {
    step.warn('Its `json` is now its tool rounds, and its `files` are empty.', 'Check the nodes that read them.');
  }
  if (data.agent_strategy_name !== 'function_calling') {
    step.warn('It now uses tool calls in place of ReAct prompts.', 'Choose a model that can call tools.');
  }
}

function toolsOf({ agent_parameters: parameters }: Agent): JsonObject[] {
  return objectsIn(objectAt(parameters, 'tools').value).filter(({ enabled }) => enabled !== false);
}
