import { StepError } from '../../base/errors.js';
import { own } from '../../base/json.js';
import type { Field, Fields } from '../field.js';
import { within, withinValue } from '../findings.js';
import type { Language } from '../node-spec.js';
import type { OutlineNode, Parsing, Source } from '../parsing/outline.js';
import { isInput } from '../parsing/read-parts.js';
import type { ValueProblem } from '../values/analyse.js';
import { checkPredicate, checkValueType } from '../values/typing.js';
import { checkCoverage } from './branches/coverage.js';
import { checkForm, formOf } from './declarations.js';
import { type Names, checkNames, resultOf, rootFields } from './names.js';
import { type CheckOptions, checkReferences } from './references.js';

/** All that can be said of a node without knowing what runs before it. */
export function checkNode(
  node: OutlineNode,
  { state, scopes, locals, inBody }: Omit<Names, 'result'> & { inBody: boolean },
  parsing: Parsing,
  options: CheckOptions,
): void {
  const { findings, language, syntaxRoom } = parsing;
  const signature = checkReferences(node, options, parsing);
  const result = resultOf(node);
  const names = { state, scopes, locals, result: result && { ...result, ...signature.result } };
  checkNames(node, names, parsing);
  checkOptIn(node, options, parsing);
  checkErrorMapping(node, parsing);

  let soundTests = node.intact && !syntaxRoom.isFull;
  for (const source of node.sources) {
    if (findings.isFull) return;
    const typed = syntaxRoom.isFull ? [] : typeProblems(source, names, signature.inputs, language);
    const problems = [...source.problems, ...typed];
    for (const { code, at, message, hint } of problems) findings.error(code, withinValue(source, at), message, hint);
    if (source.part.part !== 'predicate') continue;
    soundTests &&= problems.length === 0 && source.reads.every(({ field }) => field === null || own(state, field));
  }
  if (soundTests) checkCoverage(node, state, parsing);

  for (const part of node.parts) if (part.part === 'form') checkForm(part, node, findings);
  const context = { inBody, mocked: options.mocked?.has(node.id) === true, limits: language.limits };
  for (const problem of (node.intact && node.spec.check?.(node.config, context)) || []) {
    findings.add({ ...problem, nodeId: node.id, path: node.path + problem.path });
  }
}

function checkOptIn(node: OutlineNode, { optIns, mocked }: CheckOptions, { findings }: Parsing): void {
  const { optIn } = node.spec;
  if (!optIn || !optIns || optIns[optIn.setting] || mocked?.has(node.id)) return;
  const { code, message, hint } = optIn.refusal;
  findings.error(code, within(node, 'type'), message, hint);
}

function checkErrorMapping(node: OutlineNode, { findings }: Parsing): void {
  if (!node.intact || node.background || node.exits.has('errorNext')) return;
  if (!node.writes.some(({ when }) => when === 'error')) return;
  const message = 'The `errorMapping` is never written, since the node has no `errorNext` to go on to.';
  findings.warn('ERROR_MAPPING_UNUSED', within(node, 'errorMapping'), message, 'Add an `errorNext`, or remove it.');
}

function typeProblems(source: Source, names: Names, inputs: Fields, { limits, reducers }: Language): ValueProblem[] {
  const { part, content, name = '' } = source;
  const root = rootFields(source, names) ?? {};
  const against = (target: Field | undefined) => checkValueType(content, root, target, limits);
  switch (part.part) {
    case 'predicate':
      return typeof content === 'string' ? checkPredicate(content, root, limits) : [];
    case 'value':
      return against(part.fits);
    case 'mapping':
      return against(isInput(source) ? own(inputs, name) : undefined);
    case 'form':
      return against({ type: 'any', ...own(formOf(part), name), required: false });
    case 'assignments': {
      const field = own(names.state, name);
      const reducer = reducers.get(field?.reducer ?? '');
      if (!field || !reducer?.updateField) return against(field);
      try {
        // What a reducer takes may depend on whether it is given a list, which only a run can tell.
        const asItem = against({ ...reducer.updateField(field, null), required: false });
        return asItem.length > 0 && against(reducer.updateField(field, [])).length > 0 ? asItem : [];
      } catch (error) {
        if (!(error instanceof StepError)) throw error;
        return [
          {
            code: 'TYPE_MISMATCH',
            at: [],
            message: error.message,
            hint: 'Show this to the developer who provides the reducer.',
          },
        ];
      }
    }
    default:
      return [];
  }
}
