import { expect, test } from 'vitest';
import { createVault } from '../../../src/capabilities/secrets/vault.js';

const vault = createVault('a secret key for tests, of enough length');
const secret = { apiKey: 'sk-密钥\0' };

test('a sealed value opens for its own row, and is sealed differently each time', () => {
  const sealed = vault.seal(secret, 'row 1');

  expect(vault.open(sealed, 'row 1')).toEqual(secret);
  expect(vault.seal(secret, 'row 1')).not.toEqual(sealed);
});

test('it opens for no other row and under no other key', () => {
  const sealed = vault.seal(secret, 'row 1');

  expect(() => vault.open(sealed, 'row 2')).toThrow('unable to authenticate');
  expect(() => createVault('another key').open(sealed, 'row 1')).toThrow('another key');
});

test('a change to any byte is noticed', () => {
  const sealed = vault.seal(secret, 'row 1');

  for (const index of sealed.keys()) {
    const changed = sealed.map((byte, at) => (at === index ? byte ^ 1 : byte));
    expect(() => vault.open(changed, 'row 1')).toThrow(/another key|unable to authenticate/);
  }
});
