import { z } from 'zod';
import { type Json, type JsonObject, isJsonObject } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { removalsIn } from '../credentials.js';
import { labelOf, slugOf } from '../names.js';
import { Untranslatable, flag, members, objectAt, objectsIn, readShape, selector, textOf } from '../shapes.js';
import type { Step, Translator } from '../step.js';
import { literal, pathOf, pathTo } from '../values/syntax.js';
import { textValueOf, valueOf } from '../values/text.js';
import { ANY, LIST, TEXT, listOf } from '../values/types.js';
import { passNames } from './containers.js';
import { FAILURE_OUTPUTS } from './error-strategy.js';

/** Dify waits far longer for a call than Weft does by default. */
export const CALL_TIMEOUT_MS = 60_000;

export const tool: Translator = (step) => {
  const { data } = step.block;
  const { tool_configurations: settings, tool_parameters: parameters } = readShape(
    z.object({ tool_configurations: members, tool_parameters: members }),
    data,
  );
  return [
    {
      id: step.id,
      type: 'tool',
      toolName: toolNameOf(step, data),
      inputMapping: { ...inputsOf(step, settings), ...inputsOf(step, parameters) },
      timeoutMs: CALL_TIMEOUT_MS,
      outputMapping: resultMapping(step, 'result'),
    },
  ];
};

/** A tool's own name, with its provider's before it if the export has another tool of that name. */
export function toolNameOf({ draft }: Step, { tool_name: name, provider_name: provider }: JsonObject): string {
  if (labelOf(textOf(name)) === '') throw new Untranslatable('it names no tool');
  const uses = [...draft.canvas.blocks.values()].flatMap(({ data }) => [
    data,
    ...objectsIn(objectAt(objectAt(data, 'agent_parameters'), 'tools').value),
  ]);
  const providerOf = (given: Json | undefined) => textOf(given).split('/').at(-1) ?? '';
  const isShared = uses.some((use) => use.tool_name === name && providerOf(use.provider_name) !== providerOf(provider));
  return labelOf(isShared ? `${slugOf(providerOf(provider), 'tool')}_${textOf(name)}` : textOf(name));
}

/** Each is a plain value, or `{ type, value }`. Those that are unset, or that held a credential, are left out. */
export function inputsOf(step: Step, given: JsonObject): JsonObject {
  const inputs = Object.entries(given).flatMap(([name, entry]): [string, Json][] => {
    const isTyped = isJsonObject(entry) && ['mixed', 'variable', 'constant'].includes(textOf(entry.type));
    const { type, value = null } = isTyped ? entry : { type: 'constant', value: entry };
    if (value === null || value === '' || removalsIn(value).length > 0) return [];
    if (type === 'variable') return [[name, pathOf(step.read(readShape(selector, value)))]];
    if (typeof value !== 'string') return [[name, literal(value)]];
    return [[name, type === 'mixed' ? textValueOf(step, value) : valueOf(step, value)]];
  });
  return Object.fromEntries(inputs);
}

/** Dify's tools and agents answer with text, JSON and files side by side, and Weft's with one value. */
export function resultMapping(step: Step, key: string): JsonObject {
  const names = [...step.draft.namesRead(step.block.id)].filter((name) => !FAILURE_OUTPUTS.includes(name));
  return step.gives({
    ...Object.fromEntries(names.map((name): [string, [Field, Json]] => [name, [ANY, pathTo(key, name)]])),
    text: [TEXT, `{{ ${key} }}`],
    json: [LIST, `{{ ${key} | concat: nil | json }}`],
    files: [listOf({ type: 'file' }), { $expr: `coalesce(${pathTo(key, 'files')}, [])` }],
  });
}

export const documentExtractor: Translator = (step) => {
  const data = readShape(z.object({ variable_selector: selector, is_array_file: flag }), step.block.data);
  const files = step.read(data.variable_selector);
  const { type } = files?.type ?? ANY;
  if (!['file', 'array', 'any'].includes(type)) throw new Untranslatable('what it reads is no file');
  const reading = (id: string, file: Json, outputMapping: JsonObject) => ({
    id,
    type: 'tool',
    toolName: 'fileText',
    inputMapping: { file },
    timeoutMs: CALL_TIMEOUT_MS,
    outputMapping,
  });
  if (type === 'any' ? !data.is_array_file : type === 'file') {
    return [reading(step.id, pathOf(files), step.gives({ text: [TEXT, '$.result'] }))];
  }

  const names = passNames(step);
  const field = step.draft.claimField(`${step.id}_file_text`);
  const [first, read, last] = [step.idFor('start'), step.idFor('read'), step.idFor('end')];
  const nodes: Json = [
    { id: first, type: 'start', next: read },
    { ...reading(read, pathTo(names.itemAs), { [field]: '$.result' }), next: last },
    { id: last, type: 'end', output: { text: pathTo(field) } },
  ];
  const outputMapping = step.gives({ text: [listOf(TEXT), '$.results[*].text'] });
  return [{ id: step.id, type: 'loop', over: pathOf(files) ?? [], ...names, body: { nodes }, outputMapping }];
};
