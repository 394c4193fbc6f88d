import { StepError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { Budget } from './budget.js';
import { equals, order } from './compare.js';
import { type Expression, parseExpression } from './expression-syntax.js';
import { functions } from './functions.js';
import { approximateNumber, calculate, toNumber } from './numbers.js';
import { OperandError } from './operand-error.js';
import { evaluatePath } from './path.js';
import { checkTextLength } from './text.js';
import { kindOf, shorten } from './wording.js';

type Binary = Extract<Expression, { kind: 'binary' }>;

interface Options {
  root: Json;
  limits: Limits;
  /** That of the value which the expression is part of. */
  budget?: Budget;
  /** Gains what each path gave, by the path as it was written. */
  seen?: Map<string, Json>;
}

type Evaluation = Options & { budget: Budget };

export function evaluateExpression(source: string, { root, limits, seen, budget = new Budget(limits) }: Options): Json {
  try {
    return evaluate(parseExpression(source, limits), { root, limits, seen, budget });
  } catch (error) {
    if (!(error instanceof OperandError)) throw error;
    const message = `The expression ${shorten(source)} failed: ${error.message}.`;
    throw new StepError('EXPRESSION_FAILED', message, { hint: error.hint });
  }
}

function evaluate(expression: Expression, evaluation: Evaluation): Json {
  switch (expression.kind) {
    case 'literal':
      return expression.value;
    case 'path': {
      const value = evaluatePath(expression.path, evaluation.root, evaluation.limits);
      evaluation.seen?.set(expression.path.source, value);
      return expression.path.singular ? value : evaluation.budget.count(value);
    }
    case 'list':
      return expression.items.map((item) => evaluate(item, evaluation));
    case 'unary':
      return expression.operator === '!'
        ? !holds(expression.operand, '!', evaluation)
        : 0 - toNumber(evaluate(expression.operand, evaluation), '-');
    case 'binary':
      return evaluateBinary(expression, evaluation);
    case 'conditional':
      return evaluate(
        holds(expression.test, '? :', evaluation) ? expression.whenTrue : expression.whenFalse,
        evaluation,
      );
    case 'call': {
      const args: Json[] = [];
      for (const argument of expression.args) {
        args.push(evaluate(argument, evaluation));
        // A fallback that is not needed cannot fail.
        if (expression.name === 'coalesce' && args.at(-1) !== null) break;
      }
      return evaluation.budget.count(functions[expression.name].call(args, evaluation.limits, evaluation.budget));
    }
  }
}

/** A flag that was never set counts as false. Nothing else stands in for a boolean. */
function holds(expression: Expression, user: string, evaluation: Evaluation): boolean {
  const value = evaluate(expression, evaluation) ?? false;
  if (typeof value === 'boolean') return value;
  throw new OperandError(
    `${user} needs true or false, and got ${kindOf(value)}`,
    'Compare the value, as in $.count > 0, or test it with isEmpty.',
  );
}

function evaluateBinary(expression: Binary, evaluation: Evaluation): Json {
  const { operator } = expression;
  if (operator === '&&') return holds(expression.left, '&&', evaluation) && holds(expression.right, '&&', evaluation);
  if (operator === '||') return holds(expression.left, '||', evaluation) || holds(expression.right, '||', evaluation);

  const left = evaluate(expression.left, evaluation);
  const right = evaluate(expression.right, evaluation);
  // Comparing makes nothing, but takes time.
  evaluation.budget.spend(0);
  switch (operator) {
    case '==':
      return equals(left, right);
    case '!=':
      return !equals(left, right);
    case '<':
      return order(left, right) < 0;
    case '<=':
      return order(left, right) <= 0;
    case '>':
      return order(left, right) > 0;
    case '>=':
      return order(left, right) >= 0;
    default:
      return operator === '+' && typeof left === 'string' && typeof right === 'string'
        ? join(left, right, expression, evaluation)
        : calculate(operator, toNumber(left, operator), toNumber(right, operator));
  }
}

/** Services often send amounts as text. Guessing between 15 and "105" for "10" + "5" could pay out the wrong sum. */
function join(left: string, right: string, expression: Binary, { limits, budget }: Evaluation): string {
  if (!isMeantAsText(expression) && approximateNumber(left) !== undefined && approximateNumber(right) !== undefined) {
    throw new OperandError(
      '+ got numeric text on both sides, which it could either add or join',
      'Write number(a) + number(b) to add them, or string(a) + string(b) to join them.',
    );
  }
  checkTextLength(left.length + right.length, limits);
  // In a + b + c, the text of a + b is counted once.
  budget.spend((expression.left.kind === 'binary' ? 0 : left.length) + right.length);
  return left + right;
}

function isMeantAsText(expression: Expression): boolean {
  if (expression.kind === 'binary') return isMeantAsText(expression.right) || isMeantAsText(expression.left);
  return expression.kind === 'literal' || (expression.kind === 'call' && expression.name === 'string');
}
