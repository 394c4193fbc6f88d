import { expect, test } from 'vitest';
import { defaultLimits } from '../../src/base/limits.js';
import { readDemoModel, readSettings } from '../../src/cli/settings.js';

test('nothing has to be set, and an empty variable counts as unset', () => {
  const defaults = {
    database: { directory: '.weft' },
    dataDir: '.weft',
    host: '127.0.0.1',
    port: 4000,
    egressAllow: [],
    logLevel: 'info',
    limits: defaultLimits,
  };

  expect(readSettings({})).toEqual(defaults);
  expect(readSettings({ DATABASE_URL: '', WEFT_PORT: '', WEFT_LIMIT_IR_NODES: '' })).toEqual(defaults);
});

test('each setting is read', () => {
  const settings = readSettings({
    DATABASE_URL: 'postgresql://weft@db.example/weft',
    WEFT_DATABASE_CONNECTIONS: '10',
    WEFT_PROBE_PORT: '0',
    OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector.example:4318/',
    WEFT_HOST: '::',
    WEFT_PORT: '8080',
    WEFT_OPERATOR_KEY: 'operator',
    WEFT_SECRET_KEY: 's'.repeat(32),
    WEFT_EGRESS_ALLOW: '10.0.0.0/8, erp.example ,::1,',
    WEFT_LIMIT_VALUE_BYTES: '1024',
  });

  expect(settings).toMatchObject({
    database: { url: 'postgresql://weft@db.example/weft', connections: 10 },
    probePort: 0,
    spansUrl: 'http://collector.example:4318/v1/traces',
    host: '::',
    port: 8080,
    operatorKey: 'operator',
    secretKey: 's'.repeat(32),
    egressAllow: ['10.0.0.0/8', 'erp.example', '::1'],
    limits: { ...defaultLimits, valueBytes: 1024 },
  });
});

test('a database URL may name a socket in place of a host', () => {
  const url = 'postgres://weft@/weft?host=/run/postgresql';

  expect(readSettings({ DATABASE_URL: url }).database).toEqual({ url });
});

test.each([
  ['DATABASE_URL', 'mysql://db.example/weft'],
  ['WEFT_HOST', 'http://localhost'],
  ['WEFT_PUBLIC_URL', 'weft.example.com'],
  ['WEFT_PUBLIC_URL', 'https://weft.example.com/?a=b'],
  ['WEFT_DATABASE_CONNECTIONS', '4'],
  ['OTEL_EXPORTER_OTLP_ENDPOINT', 'collector:4318'],
  ['WEFT_PORT', '65536'],
  ['WEFT_PORT', '0x50'],
  ['WEFT_OPERATOR_KEY', 'two words'],
  ['WEFT_SECRET_KEY', 's'.repeat(31)],
  ['WEFT_EGRESS_ALLOW', '10.0.0.0/33'],
  ['WEFT_LOG_LEVEL', 'loud'],
  ['WEFT_LIMIT_IR_NODES', '0'],
  ['WEFT_LIMIT_VALUE_BYTES', '16MB'],
  ['WEFT_LIMIT_NODES', '5'],
])('%s=%s is refused in one line that names it', (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^${name} [^\\n]+$`));
});

test.each(['DATABASE_URL', 'WEFT_SECRET_KEY', 'WEFT_OPERATOR_KEY'])('a wrong %s is not repeated', (name) => {
  expect(() => readSettings({ [name]: 'open sesame' })).toThrow(/^(?!.*sesame)/);
});

test("the demo's model needs a key, and a wrong address for it is named", () => {
  expect(readDemoModel({ OPENAI_BASE_URL: 'nonsense' })).toBeUndefined();
  expect(() => readDemoModel({ OPENAI_API_KEY: 'key', OPENAI_BASE_URL: 'nonsense' })).toThrow(/^OPENAI_BASE_URL /);
});
