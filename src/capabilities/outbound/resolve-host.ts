import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { EgressRule } from './allow-list.js';

export class EgressDenied extends Error {}

/**
 * The addresses of a name or an IP literal that the rule admits, for any protocol. Connect to these and never to the
 * name, which may resolve to something else a moment later.
 */
export async function resolveHost(host: string, admits: EgressRule): Promise<LookupAddress[]> {
  const addresses = await lookup(host, { all: true });
  const admitted = addresses.filter(({ address }) => admits(host, address));
  if (admitted.length === 0) throw new EgressDenied(`${host} is not a public address`);
  return admitted;
}
