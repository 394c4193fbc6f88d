import { z } from 'zod';
import { createApp } from '../app.js';
import { mapValues } from '../base/json.js';
import { defaultLimits } from '../base/limits.js';
import { createLogger } from '../base/log.js';
import type { Weft, WeftOptions } from './weft.js';

const secretKey = z.string().min(32, 'must have 32 characters or more');
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });
const texts = z.array(z.string());
/** Each is checked where it is loaded, as a plugin's is. */
const extensions = z.array(z.unknown());

// The types do not reach a caller in JavaScript. No message repeats a value, which may be a secret.
const optionsSchema = z.strictObject({
  database: z.union(
    [
      z.strictObject({
        url: z.string().regex(/^postgres(ql)?:\/\//, 'must start with postgres://'),
        connections: z.int().min(5).max(1000).optional(),
      }),
      z.strictObject({ directory: z.string().min(1) }),
      z.strictObject({ memory: z.literal(true) }),
    ],
    'must be { url }, { directory } or { memory: true }',
  ),
  secretKey,
  fallbackSecretKeys: z.array(secretKey).optional(),
  operatorKey: z
    .string()
    .regex(/^[!-~]+$/, 'must be ASCII with no spaces, as it is sent in a header')
    .optional(),
  egressAllow: texts.optional(),
  trustedProxies: texts.optional(),
  publicUrl: httpUrl.regex(/^[^?#]*$/, 'cannot have a query or a fragment').optional(),
  limits: z.strictObject(mapValues(defaultLimits, (byDefault) => z.int().positive().default(byDefault))).optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
  spansUrl: httpUrl.optional(),
  nodeTypes: extensions.optional(),
  reducers: extensions.optional(),
  tools: extensions.optional(),
} satisfies Record<keyof WeftOptions, z.ZodType>);

/** Opens and migrates the database. It neither serves nor works until told to. */
export async function createWeft(options: WeftOptions): Promise<Weft> {
  const { data, error } = optionsSchema.safeParse(options);
  if (error) throw new TypeError(`The options of createWeft are wrong:\n${z.prettifyError(error)}`);
  const { logLevel = 'info', ...rest } = options;
  const weft = await createApp({ ...rest, limits: data.limits, log: createLogger(logLevel) });
  return {
    listen: ({ host, port }) => weft.listen({ host, port }),
    work: () => weft.work(),
    close: () => weft.close(),
  };
}
