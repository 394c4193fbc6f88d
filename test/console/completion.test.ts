import { expect, test } from 'vitest';
import { complete } from '../../src/console/inspector/fields/complete.js';
import { listFields } from '../../src/console/inspector/fields/scope.js';

const known = listFields({
  items: { type: 'array', items: { type: 'object', properties: { 'unit price': { type: 'number' } } } },
  item: { type: 'any' },
  'gift note': { type: 'string' },
  résumé: { type: 'file' },
});

/** `^` is the caret. */
function first(syntax, written) {
  const [found] = complete(written.replace('^', ''), written.indexOf('^'), syntax, {
    byPath: known,
    byTemplate: known,
  });
  return found && `${found.text.slice(0, found.caret)}^${found.text.slice(found.caret)}`;
}

test.each([
  ['template', 'Dear {{gi^', "Dear {{['gift note']}}^"],
  ['template', 'Dear {{ item^, hello {{ a }}', 'Dear {{ item }}^, hello {{ a }}'],
  ['template', '{{ it^em | json }}', '{{ items^ | json }}'],
  ['template', '{{ré^thanks', '{{résumé}}^thanks'],
  ['template', '{% for x in ite^ %}', '{% for x in items^ %}'],
  ['template', '{{ item }} it^', undefined],
  ['expression', 'len($.résumé.med^) > 1', 'len($.résumé.mediaType^) > 1'],
  ['expression', '1 + $.unit^', "1 + $.items[0]['unit price']^"],
  ['value', '$.item^', '$.item^'],
  ['value', '$5 off^', undefined],
  ['path', 'gift^', "$['gift note']^"],
])('in a %s, %s is completed to %s', (syntax, written, completed) => {
  expect(first(syntax, written)).toBe(completed);
});
