import { z } from 'zod';
import type { Json } from '../../../base/json.js';
import { Untranslatable, list, readShape, selector, text } from '../shapes.js';
import type { Translator } from '../step.js';
import { liquidText, pathOf, verbatim } from '../values/syntax.js';
import { isConstant, templateOf } from '../values/text.js';
import { TEXT } from '../values/types.js';
import { memoryOf, memorySchema, modelName, modelSchema, visionFiles, visionSchema, warnOfSettings } from './model.js';

const classifierSchema = z.object({
  model: modelSchema,
  query_variable_selector: selector,
  classes: list(z.object({ id: text, name: text, label: text })),
  instruction: text,
  memory: memorySchema,
  vision: visionSchema,
});
type Class = z.output<typeof classifierSchema>['classes'][number];

const FEW_WORDS = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ]{0,30}$/u;

export const classifier: Translator = (step) => {
  const data = readShape(classifierSchema, step.block.data);
  const { classes } = data;
  const [first] = classes;
  if (!first) throw new Untranslatable('it has no classes');
  if (step.isRead('usage')) throw new Untranslatable("another node reads its usage, which an intent's result lacks");
  if (visionFiles(step, data.vision).length > 0) {
    step.warn('It is no longer shown images.', 'Have an `llm` node describe them first.');
  }
  warnOfSettings(step, Object.keys(data.model.completion_params));

  // A class's name is also its description. A model has to repeat an intent's name, so long ones are numbered.
  const spellings = new Set(classes.map(({ name }) => name.normalize('NFKC').toLowerCase().replaceAll(' ', '')));
  const keepsNames = spellings.size === classes.length && classes.every(({ name }) => FEW_WORDS.test(name));
  const nameOf = (each: Class, index: number) => (keepsNames ? each.name : `class_${index + 1}`);
  const instructions = [
    ...classes.flatMap((each, index) => (isConstant(each.name) ? [] : `${nameOf(each, index)}: ${each.name}`)),
    data.instruction,
    'Always choose the intent that fits best.',
  ];
  const chosen = (of: (each: Class) => string): Json => {
    const cases = classes.map((each, index) => `{% when ${liquidText(nameOf(each, index))} %}${verbatim(of(each))}`);
    return `{% case intent %}${cases.slice(1).join('')}{% else %}${verbatim(of(first))}{% endcase %}`;
  };
  return [
    {
      id: step.id,
      type: 'intent',
      model: modelName(data.model),
      input: pathOf(step.read(data.query_variable_selector)) ?? '',
      instructions: templateOf(step, instructions.filter(Boolean).join('\n\n')),
      memory: memoryOf(step, data.memory),
      intents: classes.map((each, index) => ({
        name: nameOf(each, index),
        ...(!keepsNames && isConstant(each.name) && { description: each.name }),
        next: step.next(each.id),
      })),
      // As in Dify, a reply that names no class takes the first.
      defaultNext: step.next(first.id),
      outputMapping: step.gives({
        class_name: [TEXT, chosen(({ name }) => name)],
        class_label: [TEXT, chosen(({ label, name }) => label || name)],
        class_id: [TEXT, chosen(({ id }) => id)],
      }),
    },
  ];
};
