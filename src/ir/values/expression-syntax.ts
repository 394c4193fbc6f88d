import jsep from 'jsep';
import { messageOf } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { type Token, invalidExpression, tokenize } from './expression-tokens.js';
import { type FunctionName, functions } from './functions.js';
import type { ArithmeticOperator } from './numbers.js';
import type { Path } from './path-syntax.js';
import { MAX_NESTING, cachedParser, nestedTooDeeply } from './syntax.js';
import { shorten } from './wording.js';

export type BinaryOperator = '==' | '!=' | '<' | '<=' | '>' | '>=' | '&&' | '||' | ArithmeticOperator;

/** A negative number is a literal, not a `unary`. */
export type Expression =
  | { kind: 'literal'; value: null | boolean | number | string }
  | { kind: 'path'; path: Path }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'unary'; operator: '!' | '-'; operand: Expression }
  | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
  | { kind: 'conditional'; test: Expression; whenTrue: Expression; whenFalse: Expression }
  | { kind: 'call'; name: FunctionName; args: Expression[] };

const SHAPE_HINT =
  "Check its brackets, commas and operators. An expression looks like $.total > 100 && $.risk == 'low'.";

/** Throws `InvalidSyntax`. */
export function parseExpression(source: string, limits: Limits): Expression {
  return parseCached(source, limits);
}

// jsep can be taught paths only through hooks that every user of it in the process shares. So it is given the
// expression's shape, with each leaf blanked out as a name, and the leaves are put back in the order they were written.
const parseCached = cachedParser('EXPRESSION_INVALID', (source): Expression => {
  const tokens = tokenize(source);
  checkSequence(tokens.filter(({ text }) => text.trim() !== ''));
  const shape = parseShape(tokens.map(({ text, leaf }) => (leaf ? '_'.repeat(text.length) : text)).join(''));
  return convert(shape, tokens.flatMap(({ leaf }) => leaf ?? []).reverse(), 0);
});

/** jsep lets stray commas and missing operators pass, as in `max(1 2)`. */
function checkSequence(tokens: Token[]): void {
  if (tokens.length === 0) throw invalidExpression('is empty', SHAPE_HINT);
  let previous: Token | undefined;
  for (const token of [...tokens, { text: '' }]) {
    const afterValue = previous && (previous.leaf !== undefined || previous.text === ')' || previous.text === ']');
    if (previous && afterValue && token.leaf) {
      throw invalidExpression(
        `has no operator between ${shorten(previous.text)} and ${shorten(token.text)}`,
        SHAPE_HINT,
      );
    }
    if (token.text === ',' ? !afterValue : previous?.text === ',' && ['', ')', ']'].includes(token.text)) {
      throw invalidExpression('has a comma too many', SHAPE_HINT);
    }
    previous = token;
  }
}

function parseShape(shape: string): jsep.Expression {
  try {
    return jsep(shape);
  } catch (error) {
    if (error instanceof RangeError) throw nestedTooDeeply('EXPRESSION_INVALID');
    throw invalidExpression(`cannot be read: ${messageOf(error)}`, SHAPE_HINT);
  }
}

function convert(shape: jsep.Expression | null, leaves: Token['leaf'][], depth: number): Expression {
  if (depth > MAX_NESTING) throw nestedTooDeeply('EXPRESSION_INVALID');
  const part = (child: jsep.Expression | null) => convert(child, leaves, depth + 1);
  const node = shape as jsep.CoreExpression | null;
  switch (node?.type) {
    case 'Identifier': {
      const leaf = leaves.pop();
      if (typeof leaf === 'object') return leaf;
      break;
    }
    case 'ArrayExpression':
      return { kind: 'list', items: node.elements.map(part) };
    case 'UnaryExpression':
      if (node.operator === '!' || node.operator === '-') return unary(node.operator, part(node.argument));
      break;
    case 'BinaryExpression':
      return binary(node.operator as BinaryOperator, part(node.left), part(node.right));
    case 'ConditionalExpression':
      return {
        kind: 'conditional',
        test: part(node.test),
        whenTrue: part(node.consequent),
        whenFalse: part(node.alternate),
      };
    case 'CallExpression': {
      const name = leaves.pop();
      if (node.callee.type === 'Identifier' && typeof name === 'string') return call(name, node.arguments.map(part));
      break;
    }
    case 'MemberExpression':
      throw invalidExpression(
        'takes an item from something that is not a path',
        'Write it as $.items[0], without spaces.',
      );
    default:
  }
  throw invalidExpression('does not form one value', SHAPE_HINT);
}

function unary(operator: '!' | '-', operand: Expression): Expression {
  return operator === '-' && operand.kind === 'literal' && typeof operand.value === 'number'
    ? { kind: 'literal', value: 0 - operand.value }
    : { kind: 'unary', operator, operand };
}

function binary(operator: BinaryOperator, left: Expression, right: Expression): Expression {
  // Two signs that are each allowed run together into one of JavaScript's.
  if (['<<', '>>', '>>>'].includes(operator)) throw invalidExpression(`cannot use ${operator}`, SHAPE_HINT);
  if (isOrdering(operator) && left.kind === 'binary' && isOrdering(left.operator)) {
    throw invalidExpression('chains two comparisons', 'Join them with &&, as in 1 < $.count && $.count < 5.');
  }
  return { kind: 'binary', operator, left, right };
}

export function isOrdering(operator: BinaryOperator): boolean {
  return operator.startsWith('<') || operator.startsWith('>');
}

function call(name: FunctionName, args: Expression[]): Expression {
  const { takes, usage, arity: [fewest, most] = [takes.length, takes.length] } = functions[name];
  if (args.length >= fewest && args.length <= most) return { kind: 'call', name, args };
  throw invalidExpression(`gives ${name} too ${args.length < fewest ? 'few' : 'many'} arguments`, `Write ${usage}.`);
}
