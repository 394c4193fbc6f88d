import { z } from 'zod';

/** Narrower than the standard: nothing that quotes, groups, lists or routes, by which one address could become two. */
const ADDRESS = /^[\p{L}\p{N}_'+=#&/.-]{1,64}@[\p{L}\p{N}.-]{1,253}$/u;

export function isAddress(text: string): boolean {
  return ADDRESS.test(text);
}

/** Reads `desk@example.com` or `Help desk <desk@example.com>`. */
export function parseMailbox(text: string, context: z.RefinementCtx): { name: string; address: string } {
  const [, name = '', address = text] = /^([^<>]*)<([^<>]*)>$/.exec(text) ?? [];
  if (isAddress(address)) return { name: name.trim().replace(/^"(.*)"$/, '$1'), address };
  context.addIssue('expected an address, or a name and an address in angle brackets');
  return z.NEVER;
}
