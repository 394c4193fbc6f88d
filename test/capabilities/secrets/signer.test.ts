import { expect, test } from 'vitest';
import { createSigner } from '../../../src/capabilities/secrets/signer.js';

test('a token holds only for its own key, purpose and payload', () => {
  const signer = createSigner('one key');
  const token = signer.sign('download', { id: '文件' });
  const [, signature] = token.split('.');
  const [otherBody] = signer.sign('download', { id: 'other' }).split('.');

  expect(signer.verify('download', token)).toEqual({ id: '文件' });
  expect(signer.verify('callback', token)).toBeUndefined();
  expect(createSigner('another key').verify('download', token)).toBeUndefined();
  for (const forged of ['', '.', `${token}.`, `${otherBody}.${signature}`]) {
    expect(signer.verify('download', forged)).toBeUndefined();
  }
});
