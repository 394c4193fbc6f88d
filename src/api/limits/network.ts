import ipaddr from 'ipaddr.js';

/** What an address is limited as. An IPv6 subscriber holds a whole /64, so that counts as one caller. */
export function networkOf(address: string | undefined): string {
  if (!address || !ipaddr.isValid(address)) return 'unknown';
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6
    ? `${parsed.toNormalizedString().split(':', 4).join(':')}::/64`
    : parsed.toString();
}
