import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Tool } from '@modelcontextprotocol/client';
import { StepError, UserError } from '../../../base/errors.js';
import type { Json } from '../../../base/json.js';
import { describeExcess } from '../../../base/json-size.js';
import type { Limits } from '../../../base/limits.js';
import type { CallOptions } from '../../../nodes/ports.js';
import { capabilityName, parseRegistration } from '../../registry/registration.js';
import { acceptSchema, relaxSchema } from '../accept-schema.js';
import type { Skipped, ToolContext, ToolSettings } from '../tool.js';
import type { McpServerDefinition } from './server-kind.js';
import { inSession, serverAt } from './session.js';

/** What a server offered, and the definition that it was asked by. */
export interface Offer {
  definition: McpServerDefinition;
  tools: { name: string; tool: string; settings: Omit<ToolSettings, 'source'> }[];
  skipped: Skipped[];
}

export async function listTools(
  definition: McpServerDefinition,
  options: CallOptions & Pick<ToolContext, 'send' | 'limits'> & { global: boolean },
): Promise<Offer> {
  const { limits, global } = options;
  const { prefix, only } = definition.settings;
  const server = serverAt({ kind: 'MCP server', name: definition.name, global }, definition.secrets);
  const { subject, scrubber } = server.endpoint;

  const listed = await inSession(server, { ...options, parseJson: JSON.parse }, async (client, requestOptions) => {
    let tools: Tool[] = [];
    let cursor: string | undefined;
    do {
      const page = await client.request({ method: 'tools/list', params: cursor ? { cursor } : {} }, requestOptions);
      tools = [...tools, ...page.tools.filter(({ name }) => only?.includes(name) ?? true)];
      cursor = page.nextCursor;
      const tooMany = tools.length > limits.importedTools && `is longer than the limit of ${limits.importedTools}`;
      const excess = tooMany || describeExcess(tools as Json, limits);
      if (excess) {
        throw new StepError('LIMIT_EXCEEDED', `${subject} has a list of tools that ${excess}.`, {
          hint: 'Choose among them with `only`.',
        });
      }
    } while (cursor);
    // Whoever may use a tool can read its name, description and schemas.
    return scrubber.result(tools as Json) as Tool[];
  });

  const missing = (only ?? []).filter((name) => !listed.some((tool) => tool.name === name));
  const offer: Offer = {
    definition,
    tools: [],
    skipped: missing.map((name) => ({ name, reason: 'The server has no such tool.' })),
  };
  for (const tool of listed) {
    try {
      if (offer.tools.some((other) => other.tool === tool.name))
        throw new UserError('NAME_TAKEN', 'It is listed twice.');
      const name = parseRegistration(capabilityName, prefix + tool.name);
      offer.tools.push({ name, tool: tool.name, settings: settingsOf(tool, limits) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      offer.skipped.push({ name: tool.name, reason: error.message });
    }
    // Compiling hundreds of schemas takes seconds.
    await yieldToEventLoop();
  }
  return offer;
}

function settingsOf(tool: Tool, limits: Limits): Omit<ToolSettings, 'source'> {
  if (tool.execution?.taskSupport === 'required') {
    throw new UserError('INPUT_INVALID', 'It runs only as an MCP task, which Weft does not start.');
  }
  const accept = (key: 'inputSchema' | 'outputSchema') =>
    acceptSchema(relaxSchema(tool[key] as Json, key, limits), key, limits);
  return {
    description: tool.description ?? tool.title,
    inputSchema: accept('inputSchema'),
    outputSchema: accept('outputSchema'),
    idempotent: tool.annotations?.readOnlyHint === true || tool.annotations?.idempotentHint === true,
  };
}
