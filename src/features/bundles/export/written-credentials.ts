import { UserError } from '../../../base/errors.js';
import { type Json, isJsonObject } from '../../../base/json.js';
import type { Language } from '../../../ir/node-spec.js';
import { type Source, allNodes } from '../../../ir/parsing/outline.js';
import { parseDocument } from '../../../ir/parsing/parse-document.js';
import { isPath } from '../../../ir/values/path-syntax.js';

/** Narrower than what is hidden in traces, since a wrong guess here stops an export. */
const CREDENTIAL_NAME =
  /^(key|sig|signature|token|cookie)$|(authorization|secret|password|(api|access|subscription)[-_]?key|(api|access|auth|private)[-_]?token)$/i;
const CONSTANT = /^(\w+ )?[^\s{}]{8,}$/;
const PASSWORD_IN_URL = /^\w+:\/\/[^/?:@]*:[^/?@{}]+@/;

/** Credentials belong in connections, but nothing keeps an author from typing one into a request. */
export function refuseWrittenCredentials(ir: Json, subject: string, language: Language): void {
  const { outline } = parseDocument(ir, language);
  const found = (outline ? allNodes(outline) : []).flatMap(({ sources }) => sources).find(holdsCredential);
  if (!found) return;
  throw new UserError(
    'SECRET_IN_WORKFLOW',
    `The node "${found.nodeId}" of ${subject} has a credential at ${found.path}, and a bundle holds none. Move it into a connection.`,
  );
}

function holdsCredential({ part, name = '', content }: Source): boolean {
  const text = isJsonObject(content) ? content.$literal : content;
  if (typeof text !== 'string' || (text === content && isPath(text))) return false;
  const [key] = part.at;
  if (key === 'headers' || key === 'query') return isCredential([name, text]);
  if (key !== 'url' && key !== 'path') return false;
  return PASSWORD_IN_URL.test(text) || [...new URLSearchParams(text.split('?')[1])].some(isCredential);
}

function isCredential([name, value]: [string, string]): boolean {
  return CREDENTIAL_NAME.test(name) && CONSTANT.test(value);
}
