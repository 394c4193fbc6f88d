import type { Json } from '../../../base/json.js';
import type { Fields } from '../../field.js';
import { equals } from '../../values/compare.js';
import type { Expression } from '../../values/expression-syntax.js';
import { approximateNumber } from '../../values/numbers.js';
import { type Case, type Domain, describeCases, domainOf } from './cases.js';
import { type Comparison, type Formula, type Subject, formulaOf } from './formula.js';

export interface Coverage {
  /** Values for which no test is true, as an expression. */
  gap?: string;
  /** The indexes of the tests that are never the first to be true. */
  neverTaken: number[];
}

/** Tests can pose any problem of logic, so the search has a budget. Past it, it reports only what it has proved. */
const STEPS_PER_CONSTANT = 150;
const MOST_SUBJECTS_AT_ONCE = 200;

/** Tries each case of each subject that the tests ask about, in the order that they ask. */
export function exploreBranches(tests: Expression[], fields: Fields): Coverage {
  const subjects = new Map<string, Subject>();
  const formulas = tests.map((test) => formulaOf(test, subjects));
  const domains = new Map([...subjects.values()].map((subject) => [subject, domainOf(subject, fields)]));
  const casesOf = (subject: Subject) => domains.get(subject)?.cases ?? [];
  const chosen = new Map<Subject, Case>();
  const taken = new Set<number>();
  let gap: string | undefined;
  let budget = [...domains.keys()].reduce((sum, { constants }) => sum + constants.size, 10) * STEPS_PER_CONSTANT;

  /** True, false, or the subject that it takes to tell. */
  function decide(formula: Formula): boolean | Subject {
    budget--;
    if (formula.kind === 'constant') return formula.value;
    if (formula.kind === 'compare') {
      const known = chosen.get(formula.subject);
      return known ? holds(known.value, formula.operator, formula.constant) : formula.subject;
    }
    if (formula.kind === 'not') {
      const outcome = decide(formula.operand);
      return typeof outcome === 'boolean' ? !outcome : outcome;
    }
    const decisive = formula.kind === 'any';
    let undecided: Subject | undefined;
    for (const operand of formula.operands) {
      const outcome = budget > 0 ? decide(operand) : unaffordable;
      if (outcome === decisive) return decisive;
      if (typeof outcome !== 'boolean') undecided ??= outcome;
    }
    return undecided ?? !decisive;
  }

  function explore(from: number): void {
    for (let index = from, formula = formulas[index]; formula; formula = formulas[++index]) {
      const outcome = decide(formula);
      if (outcome === false) continue;
      if (outcome === true) return void taken.add(index);
      if (chosen.size >= MOST_SUBJECTS_AT_ONCE) budget = 0;
      for (const candidate of casesOf(outcome)) {
        if (budget <= 0) break;
        chosen.set(outcome, candidate);
        explore(index);
      }
      return void chosen.delete(outcome);
    }
    if (gap !== undefined) return;
    budget -= chosen.size;
    if (canHappen(chosen, domains)) gap = [...chosen].map(describeWidest).join(' && ');
  }

  /** With the other subjects as they are, the neighbouring cases that no test takes either. */
  function describeWidest([subject, found]: [Subject, Case], index: number): string {
    const expected = casesOf(subject).filter(({ unexpected }) => !unexpected);
    const widest: Case[] = [];
    for (const candidate of expected.slice(expected.indexOf(found))) {
      chosen.set(subject, candidate);
      // Two subjects that are both widened could meet in a case that a test takes.
      const mayWiden = index === chosen.size - 1 && budget > 0 && !candidate.range === !found.range;
      if (candidate === found || (mayWiden && formulas.every((formula) => decide(formula) === false)))
        widest.push(candidate);
      else if (found.range) break;
    }
    chosen.set(subject, found);
    return describeCases(subject.label, widest);
  }

  explore(0);
  return { gap, neverTaken: budget > 0 ? [...formulas.keys()].filter((index) => !taken.has(index)) : [] };
}

/** Stands for an answer that the budget did not reach. It has no cases to try. */
const unaffordable: Subject = { label: '', expression: { kind: 'literal', value: null }, constants: new Set() };

function holds(value: Json, operator: Comparison, constant: Json): boolean {
  if (operator === '==') return equals(value, constant);
  const number = typeof value === 'string' ? approximateNumber(value) : value;
  if (typeof number !== 'number' || typeof constant !== 'number') return false;
  return number === constant ? operator.endsWith('=') : number < constant === operator.startsWith('<');
}

/** Two subjects that read the same part of the state, such as `isEmpty($.a)` and `len($.a)`, may depend on each other. */
function canHappen(chosen: ReadonlyMap<Subject, Case>, domains: ReadonlyMap<Subject, Domain>): boolean {
  const read = new Set<string>();
  const holding = new Set<string>();
  for (const [subject, { unexpected, value }] of chosen) {
    const domain = domains.get(subject);
    if (unexpected || !domain?.free) return false;
    // That an object is there says nothing of what is in it.
    if (subject.constants.size === 1 && subject.constants.has(null) && value !== null) continue;
    const lineages = domain.reads.map((keys) => ['', ...keys].map((_, end) => JSON.stringify(keys.slice(0, end))));
    if (lineages.some((lineage) => holding.has(lineage.at(-1) ?? '') || lineage.some((part) => read.has(part))))
      return false;
    for (const lineage of lineages) {
      read.add(lineage.at(-1) ?? '');
      for (const part of lineage) holding.add(part);
    }
  }
  return true;
}
