import { z } from 'zod';
import type { Json } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { liquidFromJinja } from '../jinja/translate.js';
import { flag, list, namedSelectors, part, readShape, selector, text } from '../shapes.js';
import type { Step, Translator, Variable } from '../step.js';
import { conditionsSchema, predicateOf } from '../values/conditions.js';
import { firstOf, liquidOf, operandOf, pathOf, templateValue } from '../values/syntax.js';
import { templateOf } from '../values/text.js';
import { ANY, TEXT, bareType, holdsFiles } from '../values/types.js';

const caseShape = { logical_operator: text, conditions: conditionsSchema };
const ifElseSchema = z.object({
  ...caseShape,
  cases: z.array(z.object({ ...caseShape, case_id: text, id: text })).nullish(),
});
const aggregatorSchema = z.object({
  variables: list(selector),
  advanced_settings: part({
    group_enabled: flag,
    groups: list(z.object({ group_name: text, variables: list(selector) })),
  }),
});

export const start: Translator = ({ id }) => [{ id, type: 'start' }];

export const end: Translator = (step) => {
  const { outputs } = readShape(z.object({ outputs: namedSelectors }), step.block.data);
  return [{ id: step.id, type: 'end', output: pathsByName(step, outputs) }];
};

export function pathsByName(step: Step, variables: z.output<typeof namedSelectors>) {
  return Object.fromEntries(variables.map((each) => [each.variable, pathOf(step.read(each.value_selector))]));
}

export const answer: Translator = (step) => {
  const print = (variable: Variable) => {
    if (holdsFiles(variable.type)) {
      step.warn(
        'Dify shows a file in an answer as a link. Here it is printed as JSON.',
        'Have your application show it.',
      );
    } else if (variable.type.type === 'array') {
      return `{% for item in ${liquidOf(variable)} %}- {{ item }}{% unless forloop.last %}\n{% endunless %}{% endfor %}`;
    }
    return undefined;
  };
  const message = templateOf(step, readShape(z.object({ answer: text }), step.block.data).answer, { print });
  return [
    { id: step.id, type: 'reply', message },
    ...assigning(step, step.gives({ answer: [TEXT, templateValue(message)] })),
  ];
};

function assigning(step: Step, set: Record<string, Json>) {
  return Object.keys(set).length > 0 ? [{ id: step.idFor('keep'), type: 'assign', set }] : [];
}

export const ifElse: Translator = (step) => {
  const data = readShape(ifElseSchema, step.block.data);
  const branches = (data.cases ?? [{ ...data, case_id: 'true', id: '' }]).map((each) => ({
    when: predicateOf(step, each.conditions, each.logical_operator),
    next: step.next(each.case_id || each.id),
  }));
  const otherwise = step.next('false');
  if (branches.length === 0) return [{ id: step.id, type: 'assign', next: otherwise }];
  return [{ id: step.id, type: 'condition', branches, defaultNext: otherwise }];
};

export const templateTransform: Translator = (step) => {
  const { template, variables } = readShape(z.object({ template: text, variables: namedSelectors }), step.block.data);
  const [field] = step.declare('output', TEXT).keys;
  return [{ id: step.id, type: 'assign', set: { [field]: templateValue(liquidFromJinja(step, template, variables)) } }];
};

export const aggregator: Translator = (step) => {
  const { variables, advanced_settings: settings } = readShape(aggregatorSchema, step.block.data);
  const firstSet = (selectors: string[][]): [Field, Json] => {
    const found = selectors.flatMap((each) => step.read(each) ?? []);
    const [type = ANY, ...others] = found.map((variable) => bareType(variable.type));
    const agreed = others.every((other) => JSON.stringify(other) === JSON.stringify(type));
    // The closing null tells the check that all of them may be unset.
    return [agreed ? type : ANY, found.length > 0 ? firstOf([...found.map(operandOf), 'null']) : null];
  };
  const groups = settings.groups.map(({ group_name: name, variables: members }) => {
    const [type, output] = settings.group_enabled ? firstSet(members) : [ANY, null];
    return [name, [{ type: 'object', properties: { output: type } }, { output }]] as [string, [Field, Json]];
  });
  const outputs = settings.group_enabled ? Object.fromEntries(groups) : { output: firstSet(variables) };
  return [{ id: step.id, type: 'assign', set: step.gives(outputs) }];
};
