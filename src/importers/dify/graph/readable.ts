import type { Limits } from '../../../base/limits.js';
import { analyseExpression, analyseTemplate, analyseValue } from '../../../ir/values/analyse.js';
import { Untranslatable, objectsIn, textOf } from '../shapes.js';
import type { IrNode } from '../step.js';

const TEMPLATES = ['systemTemplate', 'promptTemplate', 'instructions', 'message'];
const VALUES = ['inputMapping', 'outputMapping', 'set', 'output', 'url', 'path', 'query', 'headers'];

/** What Dify allows can pass a limit of Weft's on length or nesting. The node is then kept instead. */
export function requireReadable(nodes: IrNode[], limits: Limits): IrNode[] {
  const analyses = nodes.flatMap((node) => [
    ...[...TEMPLATES.map((key) => node[key]), ...objectsIn(node.messages).map(({ template }) => template)].map(
      (template) => analyseTemplate(textOf(template), limits),
    ),
    ...[...VALUES, ...(node.type === 'http' ? ['body'] : [])].map((key) => analyseValue(node[key] ?? null, limits)),
    ...objectsIn(node.branches).map(({ when }) => analyseExpression(textOf(when), limits)),
  ]);
  const [problem] = analyses.flatMap(({ problems }) => problems);
  if (problem) throw new Untranslatable(`Weft could not read the result (${problem.message.replace(/\.$/, '')})`);
  return nodes;
}
