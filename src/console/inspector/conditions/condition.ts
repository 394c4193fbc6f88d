import { quote } from '../fields/paths.js';

export type Operand = { path: string } | { constant: string | number | boolean | null };

/** An operator is its own source, with `F` for the field and `V` for the value. */
export const OPERATORS = {
  'F == V': 'is',
  'F != V': 'is not',
  'F > V': 'is more than',
  'F >= V': 'is at least',
  'F < V': 'is less than',
  'F <= V': 'is at most',
  'contains(F, V)': 'contains',
  '!contains(F, V)': 'does not contain',
  'startsWith(F, V)': 'starts with',
  'endsWith(F, V)': 'ends with',
  'isEmpty(F)': 'is empty',
  '!isEmpty(F)': 'is not empty',
  F: 'is true',
  '!F': 'is not true',
};
export type Operator = keyof typeof OPERATORS;

export type Rule = { field: string; operator: Operator; value: Operand };
export type Group = { join: '&&' | '||'; items: (Rule | Group)[] };

export const BLANK_RULE: Rule = { field: '', operator: 'F == V', value: { constant: '' } };
/** Groups within groups, the outermost included. A narrow panel has room for no more. */
export const DEEPEST_GROUP = 3;

export const takesValue = (operator: Operator) => operator.includes('V');

/** A field may be typed without its `$.`. */
export const pathIn = ({ field }: Rule) => field.trim().replace(/^(?!\$)/, '$.');

/** A rule without a field is left out, and so is a group that has nothing else. */
export function printCondition({ join, items }: Group, isNested = false): string {
  const parts = items.map((item) => ('join' in item ? printCondition(item, true) : printRule(item))).filter(Boolean);
  const source = parts.join(` ${join} `);
  return isNested && parts.length > 1 ? `(${source})` : source;
}

function printRule(rule: Rule): string {
  if (rule.field.trim() === '') return '';
  return rule.operator.replace(/[FV]/g, (part) => (part === 'F' ? pathIn(rule) : printOperand(rule.value)));
}

function printOperand(operand: Operand): string {
  if ('path' in operand) return operand.path;
  return typeof operand.constant === 'string' ? quote(operand.constant) : String(operand.constant);
}
