import { Document, visit } from 'yaml';
import { UserError } from '../../../base/errors.js';
import type { Limits } from '../../../base/limits.js';
import type { Bundle } from '../format.js';

export type Syntax = 'JSON' | 'YAML';

/** Refuses to write what an import would refuse to read. */
export function writeBundle(bundle: Bundle, syntax: Syntax, limits: Limits): string {
  const json = `${JSON.stringify(bundle, null, 2)}\n`;
  // An import sends the text as a string within JSON.
  requireFitting(JSON.stringify(json), limits.requestBytes, 'a request');
  if (syntax === 'JSON') return escapeControls(json);

  requireFitting(JSON.stringify(bundle), limits.irBytes, 'YAML. Export it as JSON');
  const yaml = escapeControls(toYaml(bundle));
  requireFitting(yaml, limits.irBytes, 'YAML. Export it as JSON');
  return yaml;
}

/** The library loses the spaces of a blank text in a block, and of a blank line in a quoted text of several lines. */
function toYaml(bundle: Bundle): string {
  const document = new Document(bundle, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && scalar.value.trim() === '') scalar.type = 'QUOTE_DOUBLE';
    },
  });
  // Long lines are not folded, so that one changed word changes one line.
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

function requireFitting(text: string, bytes: number, subject: string): void {
  if (Buffer.byteLength(text) <= bytes) return;
  throw new UserError('LIMIT_EXCEEDED', `The bundle is larger than the limit of ${bytes} bytes for ${subject}.`);
}

/** Both writers put these between double quotes and leave them raw, and a terminal would obey them. */
function escapeControls(text: string): string {
  return text.replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}
