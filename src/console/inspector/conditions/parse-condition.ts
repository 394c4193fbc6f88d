import jsep from 'jsep';
import { numberIn } from '../loose.js';
import {
  BLANK_RULE,
  DEEPEST_GROUP,
  type Group,
  OPERATORS,
  type Operand,
  type Operator,
  type Rule,
} from './condition.js';

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const WORD = String.raw`[\w\u0080-\uffff]+`;
const PATH = String.raw`\$(?:\.${WORD}|\[(?:-?\d+|\*|${QUOTED})\])+`;
const NUMBER = String.raw`-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?`;
const LEAF = new RegExp([PATH, QUOTED, NUMBER, WORD].join('|'), 'gs');
const KEYWORDS = new Map(Object.entries({ true: true, false: false, null: null }));
const ESCAPES = new Map(Object.entries({ n: '\n', r: '\r', t: '\t', '\\': '\\', '/': '/', "'": "'", '"': '"' }));

/** Undefined for whatever is not made of rules alone, or is not valid. */
export function parseCondition(source: string): Group | undefined {
  if (source.trim() === '') return { join: '&&', items: [BLANK_RULE] };
  // jsep knows no paths, so it gets the shape alone, with a numbered name for each path and constant.
  const leaves: Operand[] = [];
  try {
    const shape = source.replace(LEAF, (text) => {
      const operand = operandOf(text);
      return operand ? ` _${leaves.push(operand) - 1} ` : /^[a-z]+$/i.test(text) ? text : refuse();
    });
    // jsep lets stray and missing commas pass.
    if (/[^\w \t\r\n()!=<>&|]|_\d+\s+_/.test(shape.replace(/_\d+\s*,\s*_\d+/g, 'pair'))) refuse();
    return groupOf(jsep(shape) as jsep.CoreExpression, leaves, 1);
  } catch {
    return undefined;
  }
}

function refuse(): never {
  throw new Error('It is not a condition that rules can show.');
}

function operandOf(text: string): Operand | undefined {
  if (text.startsWith('$')) return { path: text };
  const constant = /^['"]/.test(text) ? (unquote(text) ?? refuse()) : (numberIn(text) ?? KEYWORDS.get(text));
  return constant === undefined ? undefined : { constant };
}

/** Undefined unless the text is one quoted string with escapes that the language knows. */
export function unquote(text: string): string | undefined {
  let isValid = new RegExp(`^(?:${QUOTED})$`, 's').test(text);
  const value = text.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|.)/gs, (_, name: string) => {
    const character = name.length > 1 ? String.fromCharCode(parseInt(name.slice(1), 16)) : ESCAPES.get(name);
    isValid &&= character !== undefined;
    return character ?? '';
  });
  return isValid ? value : undefined;
}

const joinOf = (node: jsep.CoreExpression) =>
  node.type === 'BinaryExpression' && (node.operator === '&&' || node.operator === '||') ? node.operator : undefined;

function groupOf(node: jsep.CoreExpression, leaves: Operand[], depth: number): Group {
  if (depth > DEEPEST_GROUP) refuse();
  const join = joinOf(node) ?? '&&';
  function itemsOf(part: jsep.CoreExpression): Group['items'] {
    if (part.type !== 'BinaryExpression' || !joinOf(part)) return [ruleOf(part, leaves)];
    if (part.operator !== join) return [groupOf(part, leaves, depth + 1)];
    return ([part.left, part.right] as jsep.CoreExpression[]).flatMap(itemsOf);
  }
  return { join, items: itemsOf(node) };
}

/** Spells the node as an operator is spelled, and looks that up. */
function ruleOf(rule: jsep.CoreExpression, leaves: Operand[]): Rule {
  const operands: Operand[] = [];
  function spell(part: jsep.Expression, isOperand = false): string {
    const node = part as jsep.CoreExpression;
    if (node.type === 'Identifier') {
      const leaf = /^_\d+$/.test(node.name) ? leaves[Number(node.name.slice(1))] : undefined;
      return operands.push(leaf ?? refuse()) === 1 ? 'F' : 'V';
    }
    if (node.type === 'CallExpression' && node.callee.type === 'Identifier') {
      return `${(node.callee as jsep.Identifier).name}(${node.arguments.map((inner) => spell(inner, true)).join(', ')})`;
    }
    if (node.type === 'UnaryExpression') return node.operator + spell(node.argument, true);
    if (node.type !== 'BinaryExpression' || isOperand) refuse();
    return `${spell(node.left, true)} ${node.operator} ${spell(node.right, true)}`;
  }
  const operator = spell(rule);
  const [field, value = BLANK_RULE.value] = operands;
  if (!Object.hasOwn(OPERATORS, operator) || !field || !('path' in field)) refuse();
  return { field: field.path, operator: operator as Operator, value };
}
