import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createEndpoint } from '../../../src/capabilities/outbound/endpoint.js';

const scrubberOf = (headers, url = 'https://shop.example/orders') =>
  createEndpoint({ kind: 'tool', name: 'shop', global: false }, url, headers).scrubber;

const TOKEN = 'tok/en+"4\\2<a b>=';

test.for([
  ['as it is', TOKEN],
  ['JSON-escaped', JSON.stringify(TOKEN).slice(1, -1)],
  ['JSON-escaped as PHP and Go do', String.raw`tok\/en+\"4\\2\u003ca b\u003E=`],
  ['URL-escaped', encodeURIComponent(TOKEN)],
  ['URL-escaped in lower case', encodeURIComponent(TOKEN).toLowerCase()],
  ['form-encoded', new URLSearchParams({ k: TOKEN }).toString().slice(2)],
])('a secret is hidden %s', ([, echo]) => {
  const scrubber = scrubberOf({ 'x-api-key': TOKEN });

  expect(scrubber.message(`got ${echo}!`)).toBe('got [secret]!');
  expect(scrubber.result({ [echo]: [`got ${echo}!`] })).toEqual({ '[secret]': ['got [secret]!'] });
});

test.for([
  ['the token after Bearer', { authorization: 'Bearer abc123xyz' }, undefined, 'abc123xyz'],
  ['a header of any name', { 'x-shop': 'q8Zr41-mmP' }, undefined, 'q8Zr41-mmP'],
  ['a cookie', { cookie: 'lang=en; sid=f00dfeed99' }, undefined, 'f00dfeed99'],
  ['a number', { 'x-api-key': '8812345678' }, undefined, 8812345678],
  ['a password in the URL', {}, 'https://ann:p%40ssw0rd@shop.example/', 'p@ssw0rd'],
  ['the header made from it', {}, 'https://ann:p%40ssw0rd@shop.example/', btoa('ann:p@ssw0rd')],
  ['a key given as the user', {}, 'https://key_live_1@shop.example/', 'key_live_1'],
  ['a key in the query', {}, 'https://shop.example/?api_key=k3y%2Bk3y', 'k3y+k3y'],
])('%s is a secret', ([, headers, url, echo]) => {
  expect(scrubberOf(headers, url).result([echo])).toEqual(['[secret]']);
});

test('ordinary values of headers and queries leave a result alone', () => {
  const headers = { accept: 'application/json', 'x-env': 'production', 'x-region': 'eu', 'api-version': '2024-06-01' };
  const result = JSON.parse(
    '{"__proto__":"application/json","where":"production, eu","on":"2024-06-01","by":"newest_first"}',
  );

  const scrubber = scrubberOf({ ...headers, 'x-key': 'abc123xyz' }, 'https://shop.example/?sort=newest_first');

  expect(JSON.stringify(scrubber.result(result))).toBe(JSON.stringify(result));
});

test("a placeholder key and a webhook's path are hidden in errors alone", () => {
  const scrubber = scrubberOf({ authorization: 'Bearer test' }, 'https://chat.example/hooks/T0a1b2c3d4e5f6g7h8');
  const text = 'the latest test of T0a1b2c3d4e5f6g7h8';

  expect(scrubber.result(text)).toBe(text);
  expect(scrubber.message(text)).toBe('the latest [secret] of [secret]');
});

test('the longest secret that can be registered is hidden', () => {
  const secret = Array.from({ length: 3200 }, (_, index) => `${1000 + index}/`).join('');
  const scrubber = scrubberOf({ 'x-api-key': secret });

  expect(scrubber.message(secret)).toMatch(/^(\[secret\])+$/);
  expect(scrubber.stream().push(`${secret} `)).toMatch(/^(\[secret\])+ $/);
});

test('a stream hides a secret wherever it is cut, and holds back nothing else', () => {
  const scrubber = scrubberOf({ authorization: 'Bearer sk-a/b+c123' });
  const text = 'Be 5% sure: sk-a/b+c123, sk-a%2Fb%2Bc123 or Bearer sk-a\\u002fb+c123, not sk-a';

  fc.assert(
    fc.property(fc.array(fc.nat(text.length), { size: 'medium' }), (cuts) => {
      const stream = scrubber.stream();
      const bounds = [0, ...cuts.toSorted((a, b) => a - b)];
      const pieces = bounds.map((start, index) => stream.push(text.slice(start, bounds[index + 1])));
      expect(pieces.join('')).toBe('Be 5% sure: [secret], [secret] or [secret], not ');
      expect(stream.end()).toBe('sk-a');
    }),
    { seed: 1 },
  );
});
