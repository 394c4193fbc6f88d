import { z } from 'zod';
import { UserError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { httpAddress } from '../outbound/headers.js';
import type { Kind } from '../registry/kind.js';
import { capabilityName, parseRegistration } from '../registry/registration.js';
import { acceptSchema } from '../tools/accept-schema.js';
import { type Agent, type AgentSecrets, type AgentSettings, openAgent } from './agent.js';

const schema = z.custom<Json>((given) => given !== undefined && given !== null, 'expected a JSON Schema');

const registration = z
  .strictObject({
    name: capabilityName,
    description: z.string().nullish(),
    inputSchema: schema,
    outputSchema: schema,
    workflowId: z.string().nullish(),
    http: httpAddress.nullish(),
  })
  .refine(({ workflowId, http }) => !workflowId !== !http, 'expected either workflowId or http');

export const agentKind: Kind<AgentSettings, AgentSecrets, Agent> = {
  name: 'agent',
  define(input, { limits, global }) {
    const { name, description, inputSchema, outputSchema, workflowId, http } = parseRegistration(registration, input);
    if (global && workflowId) {
      throw new UserError(
        'INPUT_INVALID',
        'A workflow belongs to one tenant, so a global agent is remote.',
        'workflowId',
      );
    }
    return {
      name,
      settings: {
        description: description ?? undefined,
        inputSchema: acceptSchema(inputSchema, 'inputSchema', limits) ?? true,
        outputSchema: acceptSchema(outputSchema, 'outputSchema', limits) ?? true,
        workflowId: workflowId || undefined,
      },
      secrets: http ? { http } : {},
    };
  },
  open: openAgent,
  describe: ({ inputSchema, outputSchema }) => ({ inputSchema, outputSchema }),
  credentials: { keys: ['http.headers'], sentTo: ({ secrets: { http } }) => http && new URL(http.url).origin },
};
