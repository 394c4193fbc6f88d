import type { Json } from '../../base/json.js';
import { isTemplate, parseTemplate } from '../../ir/values/template-syntax.js';
import { formOf } from '../../ir/values/value-syntax.js';
import type { StepContext } from '../node-type.js';
import type { Target } from '../ports/connections.js';

/** A template is rendered one `{{ }}` at a time, since only what its author wrote may give an address its shape. */
export function resolveTarget(source: Json, { resolve, limits }: Omit<StepContext<unknown>, 'config'>): Target {
  const form = formOf(source);
  if (form.kind === 'literal') return [resolve.text(source)];
  if (form.kind !== 'template') return resolve.text(source);
  return parseTemplate(form.source, limits)
    .parts.map(({ token }) => token.getText())
    .map((text) => (isTemplate(text) ? { inserted: resolve.template(text) } : text));
}
