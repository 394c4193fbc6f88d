import { own } from '../../../base/json.js';
import { cannotSay, unreadable } from './tokens.js';

export type Expression =
  | { kind: 'constant'; value: string | number | boolean | null }
  | { kind: 'name'; name: string }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'member'; of: Expression; key: Expression }
  | { kind: 'slice'; of: Expression; from?: Expression; to?: Expression }
  | { kind: 'not'; of: Expression }
  | { kind: 'binary'; operator: string; left: Expression; right: Expression }
  | { kind: 'choice'; test: Expression; whenTrue: Expression; whenFalse: Expression }
  | Call;

export interface Call {
  kind: 'function' | 'method' | 'filter' | 'test';
  name: string;
  /** For all but a function, the first is what it is applied to. */
  args: Expression[];
  named: Map<string, Expression>;
}

const CONSTANTS: Record<string, boolean | null> = { true: true, false: false, none: null };
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", '"': '"', '\n': '' };
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const ARITHMETIC = [['+', '-'], ['~'], ['*', '/', '//', '%']];

const constant = (value: string | number | boolean | null): Expression => ({ kind: 'constant', value });

/** Reads the words of one tag. */
export class Reader {
  #position = 0;

  constructor(private readonly words: string[]) {}

  peek(ahead = 0): string | undefined {
    return this.words[this.#position + ahead];
  }

  take(...wanted: string[]): string | undefined {
    return wanted.includes(this.peek() ?? '') ? this.words[this.#position++] : undefined;
  }

  expect(word: string): void {
    if (!this.take(word)) throw this.#stuck();
  }

  name(): string {
    if (!/^[\p{L}_]/u.test(this.peek() ?? '')) throw this.#stuck();
    return this.words[this.#position++] ?? '';
  }

  end(): void {
    if (this.peek() !== undefined) throw this.#stuck();
  }

  expression(): Expression {
    const whenTrue = this.either();
    if (!this.take('if')) return whenTrue;
    return {
      kind: 'choice',
      test: this.either(),
      whenTrue,
      whenFalse: this.take('else') ? this.expression() : constant(''),
    };
  }

  /** An expression with no `if` of its own. */
  either(): Expression {
    return this.#joined(['or'], () => this.#joined(['and'], () => this.#negation()));
  }

  #joined(operators: string[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator; (operator = this.take(...operators));)
      left = { kind: 'binary', operator, left, right: operand() };
    return left;
  }

  #negation(): Expression {
    if (this.take('not')) return { kind: 'not', of: this.#negation() };
    const left = this.#arithmetic(0);
    const negated = this.peek(1) === 'in' && this.take('not');
    const operator = this.take(...COMPARISONS);
    if (!operator) return left;
    const comparison: Expression = { kind: 'binary', operator, left, right: this.#arithmetic(0) };
    return negated ? { kind: 'not', of: comparison } : comparison;
  }

  #arithmetic(level: number): Expression {
    const operators = ARITHMETIC[level];
    return operators ? this.#joined(operators, () => this.#arithmetic(level + 1)) : this.#filtered();
  }

  #filtered(): Expression {
    let subject = this.#signed();
    for (let sign; (sign = this.take('|', 'is'));) {
      const negated = sign === 'is' && this.take('not');
      subject = this.#call(sign === '|' ? 'filter' : 'test', this.name(), [subject]);
      if (negated) subject = { kind: 'not', of: subject };
    }
    return subject;
  }

  #signed(): Expression {
    if (!this.take('-')) return this.#accessed();
    const right = this.#signed();
    const isNumber = right.kind === 'constant' && typeof right.value === 'number';
    return isNumber ? constant(-Number(right.value)) : { kind: 'binary', operator: '-', left: constant(0), right };
  }

  #accessed(): Expression {
    let of = this.#primary();
    for (let sign; (sign = this.take('.', '['));) {
      if (sign === '[') of = this.#subscript(of);
      else if (/^\d+$/.test(this.peek() ?? '')) of = { kind: 'member', of, key: this.#primary() };
      else if (this.peek(1) === '(') of = this.#call('method', this.name(), [of]);
      else of = { kind: 'member', of, key: constant(this.name()) };
    }
    return of;
  }

  #subscript(of: Expression): Expression {
    const from = this.peek() === ':' ? undefined : this.expression();
    if (from && this.take(']')) return { kind: 'member', of, key: from };
    this.expect(':');
    const to = this.peek() === ']' ? undefined : this.expression();
    this.expect(']');
    return { kind: 'slice', of, from, to };
  }

  #primary(): Expression {
    const word = this.peek() ?? '';
    if (/^(\d|['"].)/s.test(word)) return constant(/^\d/.test(this.take(word) ?? '') ? Number(word) : unquote(word));
    if (this.take('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    if (this.take('[')) {
      const items: Expression[] = [];
      this.#each(']', () => items.push(this.expression()));
      return { kind: 'list', items };
    }
    const name = this.name();
    const value = own(CONSTANTS, name.charAt(0).toLowerCase() + name.slice(1));
    if (value !== undefined) return constant(value);
    return this.peek() === '(' ? this.#call('function', name, []) : { kind: 'name', name };
  }

  #call(kind: Call['kind'], name: string, args: Expression[]): Call {
    const named = new Map<string, Expression>();
    const argument = () => {
      if (this.peek(1) !== '=') return args.push(this.expression());
      const key = this.name();
      this.expect('=');
      return named.set(key, this.expression());
    };
    if (this.take('(')) this.#each(')', argument);
    return { kind, name, args, named };
  }

  #each(closing: string, read: () => void): void {
    while (!this.take(closing)) {
      read();
      if (this.peek() !== closing) this.expect(',');
    }
  }

  #stuck(): Error {
    return this.peek() === undefined
      ? unreadable(`\`${this.words.join(' ')}\` ends too soon`)
      : cannotSay(`\`${this.words.join(' ')}\``);
  }
}

function unquote(word: string): string {
  return word
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/gs, (escape, name: string) =>
      name.length > 1 ? String.fromCharCode(parseInt(name.slice(1), 16)) : (own(ESCAPES, name) ?? escape),
    );
}
