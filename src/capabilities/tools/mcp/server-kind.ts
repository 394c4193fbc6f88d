import { z } from 'zod';
import { UserError } from '../../../base/errors.js';
import { httpAddress } from '../../outbound/headers.js';
import type { Definition, Kind } from '../../registry/kind.js';
import { capabilityName, parseRegistration } from '../../registry/registration.js';

export interface McpServerSettings {
  transport: 'HTTP' | 'STDIO';
  prefix: string;
  only?: string[];
}

/** All of it is secret: a command's arguments may hold a credential, as a URL may. */
export type Address = { url: string; headers: Record<string, string> } | Command;

export interface Command {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export type McpServerDefinition = Definition<McpServerSettings, Address>;

const word = z.string().regex(/^[^\0]*$/, 'expected no NUL');

const registration = z.strictObject({
  name: capabilityName,
  prefix: z.union([z.literal(''), capabilityName]).nullish(),
  only: z.array(z.string()).nullish(),
  http: httpAddress.nullish(),
  stdio: z
    .strictObject({
      command: word.min(1),
      args: z.array(word).nullish(),
      env: z.record(z.string().regex(/^\w+$/), word).nullish(),
    })
    .nullish(),
});

/** No node names a server. Each of its tools is a capability of its own, with a copy of the address. */
export const mcpServerKind: Kind<McpServerSettings, Address, undefined> = {
  name: 'mcpServer',
  credentials: {
    keys: ['http.headers'],
    sentTo: ({ secrets }) => ('url' in secrets ? new URL(secrets.url).origin : undefined),
  },
  open: () => undefined,

  define(input, { global }) {
    const { name, prefix, only, http, stdio } = parseRegistration(registration, input);
    const settings = { prefix: prefix ?? `${name}_`, only: only ?? undefined };
    if (http && !stdio) return { name, settings: { ...settings, transport: 'HTTP' }, secrets: http };
    if (http || !stdio) throw new UserError('INPUT_INVALID', 'Give either `http` or `stdio`.', 'http');
    if (!global) {
      throw new UserError(
        'INPUT_INVALID',
        'Only the operator may register a server that Weft starts. Use `http`.',
        'stdio',
      );
    }
    const secrets = { command: stdio.command, args: stdio.args ?? [], env: stdio.env ?? {} };
    return { name, settings: { ...settings, transport: 'STDIO' }, secrets };
  },
};
