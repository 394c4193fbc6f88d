import { UserError } from '../../../base/errors.js';
import { type Json, isJsonObject, jsonPointer } from '../../../base/json.js';
import { KEY_FORMS } from '../../../base/key-forms.js';
import type { Language } from '../../../ir/node-spec.js';
import { type Source, allNodes } from '../../../ir/parsing/outline.js';
import { parseDocument } from '../../../ir/parsing/parse-document.js';
import { isPath } from '../../../ir/values/path-syntax.js';

/** Narrower than what is hidden in traces, since a wrong guess here stops an export. */
const NAME_IN_REQUEST = /^(key|sig|signature|token|cookie)$/i;
const CREDENTIAL_NAME =
  /(authorization|secret|password|(api|access|subscription)[-_]?key|(api|access|auth|private)[-_]?token)$/i;
const CONSTANT = /^(\w+ )?[^\s{}]{8,}$/;
const PASSWORD_IN_URL = /^\w+:\/\/[^/?:@]*:[^/?@{}]+@/;

/** Credentials belong in connections, but nothing keeps an author from typing one into a workflow. */
export function refuseWrittenCredentials(ir: Json, subject: string, language: Language): void {
  const { outline } = parseDocument(ir, language);
  const found = (outline ? allNodes(outline) : []).flatMap(({ sources }) => sources).find(holdsCredential);
  const path = found?.path ?? findAnywhere(ir, [], '', false);
  if (path === undefined) return;
  const holder = found ? `The node "${found.nodeId}" of` : 'The workflow';
  throw new UserError(
    'SECRET_IN_WORKFLOW',
    `${holder} ${subject} has a credential at ${path}, and a bundle holds none. Move it into a connection, or make it an input.`,
  );
}

/** `declared` holds within the default of a sensitive field. */
function findAnywhere(value: Json, keys: string[], name: string, declared: boolean): string | undefined {
  if (typeof value === 'string') {
    return (declared && CONSTANT.test(value)) || looksSecret(name, value) ? jsonPointer(keys) : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  const sensitive = isJsonObject(value) && value.sensitive === true;
  for (const [key, member] of Object.entries(value)) {
    const inherits = key === 'default' || key === '$literal';
    const path = findAnywhere(member, [...keys, key], inherits ? name : key, declared || (sensitive && inherits));
    if (path !== undefined) return path;
  }
  return undefined;
}

/** Outside a request's head it takes a digit too, which words and examples such as `sk-xxxx…` lack. */
function looksSecret(name: string, text: string): boolean {
  const isNamed = CREDENTIAL_NAME.test(name) && CONSTANT.test(text) && !isPath(text);
  const suspects = isNamed ? [text] : KEY_FORMS.flatMap((form) => text.match(form) ?? []);
  return suspects.some((suspect) => /\d/.test(suspect));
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
  return (NAME_IN_REQUEST.test(name) || CREDENTIAL_NAME.test(name)) && CONSTANT.test(value);
}
