import { z } from 'zod';
import { messageOf } from '../../../base/errors.js';
import { compileSchema } from '../../../base/json-schema.js';
import { type Json, type JsonObject, isJsonObject } from '../../../base/json.js';
import { fieldOfSchema } from '../../../ir/schema-field.js';
import { liquidFromJinja } from '../jinja/translate.js';
import {
  Untranslatable,
  flag,
  members,
  namedSelectors,
  objectAt,
  part,
  readShape,
  requireShallow,
  selector,
  text,
} from '../shapes.js';
import type { Step, Translator, Variable } from '../step.js';
import { liquidOf } from '../values/syntax.js';
import { templateOf } from '../values/text.js';
import { TEXT, holdsFiles } from '../values/types.js';
import {
  USAGE,
  attachmentsOf,
  memoryOf,
  memorySchema,
  modelKeys,
  modelSchema,
  visionFiles,
  visionSchema,
} from './model.js';

const promptShape = { text, jinja2_text: text, edition_type: text };
const llmSchema = z.object({
  model: modelSchema,
  // A completion model has one text in place of messages.
  prompt_template: z.preprocess(
    (given) => (isJsonObject(given) ? [{ ...given, role: 'user' }] : given),
    z.array(z.object({ ...promptShape, role: z.enum(['system', 'user', 'assistant']) })),
  ),
  prompt_config: part({ jinja2_variables: namedSelectors }),
  context: part({ enabled: flag, variable_selector: selector }),
  memory: memorySchema,
  vision: visionSchema,
  structured_output_enabled: flag,
  structured_output_switch_on: flag,
  structured_output: members,
});

export const llm: Translator = (step) => {
  const data = readShape(llmSchema, step.block.data);
  const files = visionFiles(step, data.vision);
  const printing = {
    // Dify sends a file that a prompt names along with the prompt.
    print: (variable: Variable) => (holdsFiles(variable.type) && files.push(variable) ? '' : undefined),
    words: { context: () => contextOf(step, data.context), histories: () => '' },
  };
  const messages = data.prompt_template.map(({ role, text: plain, jinja2_text: jinja, edition_type: kind }) => ({
    role,
    template:
      kind === 'jinja2'
        ? liquidFromJinja(step, jinja, data.prompt_config.jinja2_variables)
        : templateOf(step, plain, printing),
  }));
  const memory = memoryOf(step, data.memory);
  if (memory && Array.isArray(step.block.data.prompt_template)) {
    messages.push({
      role: 'user',
      template: templateOf(step, data.memory?.query_prompt_template || '{{#sys.query#}}', printing),
    });
  }

  const said = messages.filter(({ template }) => template !== '');
  if (said.length === 0) throw new Untranslatable('it has no prompt');
  const systemTemplate = said[0]?.role === 'system' ? said.shift()?.template : undefined;
  const promptTemplate = said.at(-1)?.role === 'user' ? said.pop()?.template : undefined;
  const { json_schema: demanded, ...settings } = data.model.completion_params;
  const structured = data.structured_output_enabled || data.structured_output_switch_on;
  const demands = settings.response_format === 'json_schema' && Boolean(demanded);
  const outputSchema = structured ? usable(data.structured_output.schema) : demands ? usable(demanded) : undefined;
  const completion = demands ? { ...settings, response_format: null } : data.model.completion_params;
  return [
    {
      id: step.id,
      type: 'llm',
      ...modelKeys(step, { ...data.model, completion_params: completion }),
      systemTemplate,
      messages: said.length > 0 ? said : undefined,
      promptTemplate,
      memory,
      attachments: attachmentsOf(step, files),
      outputSchema,
      outputMapping: step.gives({
        text: [TEXT, '$.text'],
        reasoning_content: [TEXT, '$.reasoning'],
        usage: USAGE,
        ...(outputSchema && { structured_output: [fieldOfSchema(outputSchema), '$.output'] }),
      }),
    },
  ];
};

function contextOf(step: Step, { enabled, variable_selector: source }: z.output<typeof llmSchema>['context']): string {
  const variable = enabled ? step.read(source) : undefined;
  if (!variable) return '';
  if (variable.type.type !== 'array') return `{{ ${liquidOf(variable)} }}`;
  if (variable.type.items?.type === 'string') return `{{ ${liquidOf(variable)} | join: '\\n' }}`;
  const passage = '{{ passage.content | default: passage }}{% unless forloop.last %}\n{% endunless %}';
  return `{% for passage in ${liquidOf(variable)} %}${passage}{% endfor %}`;
}

/** Among a model's settings, the schema is text in the provider's wrapping. */
function usable(given: Json | undefined): JsonObject | undefined {
  if (given === undefined || given === null) return undefined;
  try {
    const parsed = typeof given === 'string' ? requireShallow(JSON.parse(given) as Json) : given;
    if (!isJsonObject(parsed)) throw new Error('it is no object');
    const schema = typeof given === 'string' && 'schema' in parsed ? objectAt(parsed, 'schema') : parsed;
    compileSchema(schema);
    return schema;
  } catch (error) {
    throw new Untranslatable(`the schema of its output cannot be used (${messageOf(error)})`);
  }
}
