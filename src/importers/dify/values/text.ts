// Dify's own way of putting variables into text, which is `{{#node.variable#}}` and nothing else.
import type { Json } from '../../../base/json.js';
import { REFERENCE } from '../canvas.js';
import type { Step, Variable } from '../step.js';
import { liquidOf, literal, operandOf, pathOf, quoted, templateValue, verbatim } from './syntax.js';

type Piece = string | string[];

interface Printing {
  /** How a variable is printed, where that is not as it is. */
  print?: (variable: Variable) => string | undefined;
  /** Templates for the references that are one word, such as `context`. */
  words?: Record<string, () => string>;
}

/** Text, and the selectors between. */
export function piecesOf(source: string): Piece[] {
  return source
    .split(REFERENCE)
    .map((piece, index) => (index % 2 === 0 ? piece : piece.split('.')))
    .filter((piece) => piece !== '');
}

export function isConstant(source: string): boolean {
  return piecesOf(source).every((piece) => typeof piece === 'string');
}

/** The selector, if the text is one reference and nothing more. */
export function soleSelector(source: string): string[] | undefined {
  const [first, second] = piecesOf(source);
  return Array.isArray(first) && first.length > 1 && second === undefined ? first : undefined;
}

export function templateOf(step: Step, source: string, { print, words = {} }: Printing = {}): string {
  const pieces = piecesOf(source);
  const written = pieces.map((piece, index) => {
    if (typeof piece === 'string') return verbatim(piece, { followed: index < pieces.length - 1 });
    if (piece.length === 1) return words[piece.join()]?.() ?? verbatim(`{{#${piece.join()}#}}`);
    const variable = step.read(piece);
    return variable ? (print?.(variable) ?? printed(variable)) : '';
  });
  return written.join('');
}

/** Python writes `True` and `False`. */
function printed(variable: Variable): string {
  return `{{ ${liquidOf(variable)}${variable.type.type === 'boolean' ? ' | capitalize' : ''} }}`;
}

/** A value that gives text. */
export function textValueOf(step: Step, source: string, printing?: Printing): Json {
  return isConstant(source) ? literal(source) : templateValue(templateOf(step, source, printing));
}

/** The same, except that a variable that stands alone keeps its type. */
export function valueOf(step: Step, source: string): Json {
  const selector = soleSelector(source);
  return selector ? pathOf(step.read(selector)) : textValueOf(step, source);
}

/** An expression that gives the text. */
export function textOperandOf(step: Step, source: string): string {
  const operands = piecesOf(source).map((piece) =>
    typeof piece === 'string' ? quoted(piece) : `string(${operandOf(step.read(piece))})`,
  );
  return operands.reduce((joined, next) => `string(${joined} + ${next})`, operands.shift() ?? "''");
}
