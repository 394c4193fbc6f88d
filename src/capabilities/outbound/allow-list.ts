import { BlockList, isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { UserError } from '../../base/errors.js';
import { isPublicAddress } from './addresses.js';

/** Whether tenants may reach this host at this one of its addresses. */
export type EgressRule = (host: string, address: string) => boolean;

/** The last label starts with a letter, or a mistyped address would pass for a name. */
const HOST_NAME = /^([\w-]+\.)*[a-z][\w-]*\.?$/;

/** Admits public addresses, and the IP addresses, CIDR ranges and host names that are listed. */
export function parseAllowList(entries: readonly string[]): EgressRule {
  const names = new Set<string>();
  const ranges = new BlockList();

  for (const entry of entries) {
    const [, address = '', prefix] = /^([^/]*)(?:\/(\d+))?$/.exec(entry) ?? [];
    const bits = isIP(address) === 6 ? 128 : 32;
    if (isIP(address) && Number(prefix ?? bits) <= bits) {
      ranges.addSubnet(address, Number(prefix ?? bits), familyOf(address));
    } else if (!/[/\\?#]/.test(entry) && HOST_NAME.test(domainToASCII(entry))) {
      names.add(canonical(domainToASCII(entry)));
    } else {
      throw new UserError(
        'SETTING_INVALID',
        `WEFT_EGRESS_ALLOW lists "${entry}", which is not an IP address, a CIDR range or a host name.`,
      );
    }
  }
  return (host, address) =>
    isPublicAddress(address) || names.has(canonical(host)) || ranges.check(address, familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

function canonical(host: string): string {
  return host.toLowerCase().replace(/\.$/, '');
}
