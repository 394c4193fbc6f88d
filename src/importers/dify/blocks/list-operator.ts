import { z } from 'zod';
import type { Json } from '../../../base/json.js';
import { Untranslatable, count, flag, list, part, readShape, selector, text } from '../shapes.js';
import type { IrNode, Step, Translator, Variable } from '../step.js';
import { type Prepare, filterOf, itemTestSchema } from '../values/filters.js';
import { liquidOf, operandOf, pathTo, templateValue } from '../values/syntax.js';
import { templateOf, valueOf } from '../values/text.js';
import { ANY, bareType, fieldOf, fileKeyOf } from '../values/types.js';

const operatorSchema = z.object({
  variable: selector,
  var_type: text,
  filter_by: part({ enabled: flag, conditions: list(itemTestSchema) }),
  extract_by: part({ enabled: flag, serial: text }),
  order_by: part({ enabled: flag, key: text, value: text }),
  limit: part({ enabled: flag, size: z.preprocess((size) => (size === -1 ? null : size), count) }),
});
type Operator = z.output<typeof operatorSchema>;

/** Filters, picks, sorts and cuts a list, in that order. Each stage that is wanted is one `assign`. */
export const listOperator: Translator = (step) => {
  const data = readShape(operatorSchema, step.block.data);
  const source = step.read(data.variable);
  const type = source?.type.items ? bareType(source.type) : fieldOf(data.var_type);
  if (!source || !['array', 'any'].includes(source.type.type)) throw new Untranslatable('what it reads is no list');
  const item = type.items ?? ANY;
  const result = step.declare('result', { ...type, type: 'array' });
  const [field] = result.keys;
  const nodes: IrNode[] = [];
  const assign = (id: string, set: Record<string, Json>) => nodes.push({ id, type: 'assign', set });

  const prepared = new Map<string, Json>();
  const prepare: Prepare = (written, use, as) => {
    const name = step.scratch('sought', bareType(as));
    prepared.set(name, use === 'value' ? valueOf(step, written) : patternOf(templateOf(step, written), use));
    return pathTo(name);
  };
  const tests = (data.filter_by.enabled ? data.filter_by.conditions : []).map((test) => filterOf(item, test, prepare));
  if (prepared.size > 0) assign(step.idFor('prepare'), Object.fromEntries(prepared));
  assign(step.id, { [field]: `${operandOf(source)}[${tests.length > 0 ? `?${tests.join(' && ')}` : '*'}]` });

  if (data.extract_by.enabled) nodes.push(...extracting(step, result, data.extract_by.serial || '1'));
  const filters = arranging(data, item.type === 'file');
  if (filters.length > 0)
    assign(step.idFor('arrange'), { [field]: `{{ ${[liquidOf(result), ...filters].join(' | ')} | json }}` });
  const ends = step.gives({ first_record: [item, `${pathTo(field)}[0]`], last_record: [item, `${pathTo(field)}[-1]`] });
  if (Object.keys(ends).length > 0) assign(step.idFor('ends'), ends);
  return nodes;
};

/** A pattern that finds the text as it is. */
function patternOf(template: string, { before, after }: { before: string; after: string }): string {
  const escapes = '\\^$.*+?()[]{}|'
    .split('')
    .map((sign) => `replace: ${JSON.stringify(sign)}, ${JSON.stringify(`\\${sign}`)}`);
  return templateValue(
    `{% capture sought %}${template}{% endcapture %}${before}{{ sought | ${escapes.join(' | ')} }}${after}`,
  );
}

function extracting(step: Step, result: Variable, serial: string): IrNode[] {
  step.warn(
    'Where the list has no item at the place to take, it is now empty. Dify fails there.',
    'Test for that after this node.',
  );
  const place = `{% capture place %}${templateOf(step, serial)}{% endcapture %}{% assign skipped = place | minus: 1 %}`;
  const picked = `{% if skipped < 0 %}[]{% else %}{{ ${liquidOf(result)} | slice: skipped, 1 | json }}{% endif %}`;
  return [{ id: step.idFor('take'), type: 'assign', set: { [result.keys[0]]: place + picked } }];
}

function arranging({ order_by: order, limit }: Operator, ofFiles: boolean): string[] {
  return [
    ...(order.enabled ? [ofFiles ? `sort: '${fileKeyOf(order.key)[0]}'` : 'sort'] : []),
    ...(order.enabled && order.value === 'desc' ? ['reverse'] : []),
    ...(limit.enabled && typeof limit.size === 'number' ? [`slice: 0, ${limit.size}`] : []),
  ];
}
