import { expect, test } from 'vitest';
import { parseAllowList } from '../../../src/capabilities/outbound/allow-list.js';

const admits = (address, entries = [], host = 'shop.example') => parseAllowList(entries)(host, address);

test.for([
  ['private', ['10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1', '100.64.0.1', 'fd00::1', 'fec0::1']],
  ['local', ['127.0.0.1', '127.255.0.1', '0.0.0.0', '0.1.2.3', '::1', '::']],
  ['link-local and platform', ['169.254.169.254', 'fe80::1', 'fe80::1%eth0', '168.63.129.16']],
  ['reserved', ['192.0.0.1', '198.18.0.1', '224.0.0.1', '240.0.0.1', '255.255.255.255', 'ff02::1', '2001:db8::1']],
  ['IPv4-mapped', ['::ffff:127.0.0.1', '::ffff:a00:1', '::7f00:1', '::ffff:0:7f00:1']],
  ['translated and tunnelled', ['64:ff9b::7f00:1', '64:ff9b:1::a00:1', '2002:7f00:1::', '2001:0:4136:e378::1']],
])('%s addresses are refused', ([, addresses]) => {
  expect(addresses.filter((address) => admits(address))).toEqual([]);
});

test.for(['93.184.216.34', '172.32.0.1', '2606:4700::1111', '::ffff:93.184.216.34', '64:ff9b::5db8:d822'])(
  '%s is public',
  (address) => expect(admits(address)).toBe(true),
);

test.for([
  ['10.0.0.1', ['10.0.0.1', '::ffff:10.0.0.1'], '10.0.0.2'],
  ['10.1.0.0/16', ['10.1.255.3'], '10.2.0.1'],
  ['fd00::/8', ['fd12::1'], 'fc00::1'],
])('the entry %s admits what it lists and no more', ([entry, inside, outside]) => {
  expect(inside.filter((address) => admits(address, [entry]))).toEqual(inside);
  expect(admits(outside, [entry])).toBe(false);
});

test('a listed name is admitted at any address, but its neighbours are not', () => {
  expect(admits('10.0.0.1', ['ERP.internal'], 'erp.internal.')).toBe(true);
  expect(admits('10.0.0.1', ['erp.internal'], 'x.erp.internal')).toBe(false);
});

test.for(['10.0.0.0/33', '10.0.0', '10.0.0.256', 'http://erp', 'erp:8080', 'erp/8', '*.internal', ''])(
  'the entry "%s" is refused by name',
  (entry) => expect(() => parseAllowList([entry])).toThrow(`WEFT_EGRESS_ALLOW lists "${entry}"`),
);
