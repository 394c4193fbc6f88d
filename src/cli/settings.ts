import { z } from 'zod';
import { UserError } from '../base/errors.js';
import { mapValues } from '../base/json.js';
import { type Limits, defaultLimits, settingOf } from '../base/limits.js';
import { required } from '../base/required.js';
import { parseAllowList } from '../capabilities/outbound/allow-list.js';

type Environment = Record<string, string | undefined>;

const wholeNumber = (min: number, max: number, error: string) =>
  z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number().min(min, error).max(max, error));
const port = wholeNumber(0, 65_535, 'must be a port number from 0 to 65535');
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });
const list = z.string().transform((text) => text.split(',').flatMap((entry) => entry.trim() || []));
const isRange = (text: string) =>
  !text.endsWith('/0') && z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]).safeParse(text).success;

// No message repeats a whole value, which may be a secret.
const settingsSchema = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must be a URL that starts with postgres://')
    .optional(),
  WEFT_DATABASE_CONNECTIONS: wholeNumber(5, 1000, 'must be a whole number from 5 to 1000').optional(),
  WEFT_DATA_DIR: z.string().default('.weft'),
  WEFT_HOST: z
    .string()
    .refine((host) => z.union([z.ipv6(), z.hostname()]).safeParse(host).success, 'must be an IP address or a host name')
    .default('127.0.0.1'),
  WEFT_PORT: port.default(4000),
  WEFT_PROBE_PORT: port.optional(),
  WEFT_PUBLIC_URL: httpUrl.regex(/^[^?#]*$/, 'cannot have a query or a fragment').optional(),
  WEFT_OPERATOR_KEY: z
    .string()
    .regex(/^[!-~]+$/, 'must be ASCII with no spaces, as it is sent in a header')
    .optional(),
  WEFT_SECRET_KEY: z.string().min(32, 'must have 32 characters or more').optional(),
  // A key may have commas and spaces.
  WEFT_FALLBACK_SECRET_KEYS: z
    .string()
    .transform((text) => text.split(/\r?\n/).filter(Boolean))
    .refine((keys) => keys.every((key) => key.length >= 32), 'must be keys of 32 characters or more, one on each line')
    .optional(),
  WEFT_EGRESS_ALLOW: list.default([]),
  WEFT_TRUSTED_PROXIES: list
    .refine((entries) => entries.every(isRange), 'must be IP addresses or CIDR ranges')
    .optional(),
  WEFT_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'], 'must be debug, info, warn, error or silent')
    .default('info'),
  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.transform((url) => url.replace(/\/?$/, '/v1/traces')).optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: httpUrl.optional(),
});

const remoteSchema = z.object({
  WEFT_URL: httpUrl.regex(/^[^?#@]*$/, 'cannot have a login, a query or a fragment').default('http://127.0.0.1:4000'),
  WEFT_API_KEY: z
    .string('must be set to a key of the tenant')
    .trim()
    .regex(/^[!-~]+$/, 'must be ASCII with no spaces, as it is sent in a header'),
  WEFT_WORKSPACE: z.string().optional(),
});

const demoModelSchema = z.object({
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: httpUrl.default('https://api.openai.com/v1'),
  OPENAI_MODEL: z.string().default('gpt-4o-mini'),
});

export interface Settings {
  database: { url: string; connections?: number } | { directory: string };
  dataDir: string;
  host: string;
  port: number;
  probePort?: number;
  spansUrl?: string;
  publicUrl?: string;
  operatorKey?: string;
  secretKey?: string;
  fallbackSecretKeys?: string[];
  egressAllow: string[];
  trustedProxies?: string[];
  logLevel: string;
  limits: Limits;
}

export function readSettings(environment: Environment): Settings {
  const values = read(settingsSchema, environment);
  // Only to refuse a wrong entry now, before anything is opened.
  parseAllowList(values.WEFT_EGRESS_ALLOW);
  return {
    database: values.DATABASE_URL
      ? { url: values.DATABASE_URL, connections: values.WEFT_DATABASE_CONNECTIONS }
      : { directory: values.WEFT_DATA_DIR },
    dataDir: values.WEFT_DATA_DIR,
    host: values.WEFT_HOST,
    port: values.WEFT_PORT,
    probePort: values.WEFT_PROBE_PORT,
    spansUrl: values.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? values.OTEL_EXPORTER_OTLP_ENDPOINT,
    publicUrl: values.WEFT_PUBLIC_URL,
    operatorKey: values.WEFT_OPERATOR_KEY,
    secretKey: values.WEFT_SECRET_KEY,
    fallbackSecretKeys: values.WEFT_FALLBACK_SECRET_KEYS,
    egressAllow: values.WEFT_EGRESS_ALLOW,
    trustedProxies: values.WEFT_TRUSTED_PROXIES,
    logLevel: values.WEFT_LOG_LEVEL,
    limits: readLimits(environment),
  };
}

export function readLimits(environment: Environment): Limits {
  const known = Object.keys(defaultLimits).map(settingOf);
  const unknown = Object.keys(environment).find((name) => name.startsWith('WEFT_LIMIT_') && !known.includes(name));
  if (unknown) throw wrongSetting(unknown, `is not a limit. The limits are ${known.join(', ')}`);

  const limit = wholeNumber(1, Number.MAX_SAFE_INTEGER, 'must be a whole number above 0').optional();
  const values = read(z.object(Object.fromEntries(known.map((name) => [name, limit]))), environment);
  return mapValues(defaultLimits, (byDefault, name) => values[settingOf(name)] ?? byDefault) as Limits;
}

/** For the commands that talk to a running server. */
export function readRemoteSettings(environment: Environment) {
  const values = read(remoteSchema, environment);
  const url = values.WEFT_URL.replace(/(\/graphql)?\/*$/, '/graphql');
  return { url, key: values.WEFT_API_KEY, workspace: values.WEFT_WORKSPACE };
}

export type DemoModel = NonNullable<ReturnType<typeof readDemoModel>>;

export function readDemoModel(environment: Environment) {
  if (!environment.OPENAI_API_KEY) return undefined;
  const values = read(demoModelSchema, environment);
  return { apiKey: values.OPENAI_API_KEY, baseUrl: values.OPENAI_BASE_URL, model: values.OPENAI_MODEL };
}

export function wrongSetting(name: string, problem: string): UserError {
  return new UserError('SETTING_INVALID', `${name} ${problem}.`);
}

/** An empty variable counts as unset, since that is what deployment files give for one left blank. */
function read<T>(schema: z.ZodType<T>, environment: Environment): T {
  const result = schema.safeParse(mapValues(environment, (value) => value || undefined));
  if (result.success) return result.data;
  const { path, message } = required(result.error.issues[0]);
  throw wrongSetting(String(path[0]), message);
}
