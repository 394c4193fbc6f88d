import { StepError } from '../../../base/errors.js';
import type { Json } from '../../../base/json.js';
import { parseJson } from '../../../base/parse-json.js';
import { excerpt } from '../../outbound/failures.js';
import type { Definition } from '../../registry/kind.js';
import type { Invoker, ToolSettings } from '../tool.js';
import type { Address } from './server-kind.js';
import { inSession, serverAt } from './session.js';

export interface McpSettings {
  serverId: string;
  /** The server's name for it. */
  tool: string;
}

/** Made from a server's list, and checked there. The API has no way to give one. */
export interface McpRegistration {
  name: string;
  mcp: McpSettings & { address: Address; settings: Omit<ToolSettings, 'source'> };
}

export function defineMcpTool({
  name,
  mcp,
}: McpRegistration): Definition<ToolSettings & { mcp: McpSettings }, Address> {
  const { address, settings, ...origin } = mcp;
  return { name, settings: { ...settings, source: 'MCP', mcp: origin }, secrets: address };
}

export function mcpInvoker(
  capability: Parameters<typeof serverAt>[0],
  { tool }: McpSettings,
  address: Address,
): Invoker {
  const server = serverAt(capability, address);
  const { subject, scrubber } = server.endpoint;
  return {
    subject,
    scrubber,
    async invoke({ send, limits, files }, input, options) {
      const params = { name: tool, arguments: await files.withUrls(input) };
      // Not `callTool`, which would check the result with patterns that can backtrack.
      const reply = await inSession(server, { ...options, send, limits, parseJson }, (client, requestOptions) =>
        client.request({ method: 'tools/call', params }, requestOptions),
      );
      const texts = reply.content.flatMap((part) => {
        const holder = part.type === 'resource' ? part.resource : part;
        return 'text' in holder ? [holder.text] : part.type === 'resource_link' ? [part.uri] : [];
      });
      if (reply.isError) {
        const said = excerpt(server.endpoint, texts.join('\n')) || 'its server gave no reason.';
        throw new StepError('TOOL_FAILED', `${subject} failed: ${said}`, {
          hint: 'Check what the step sends, or add an errorNext.',
        });
      }
      const result = reply.structuredContent as Json | undefined;
      if (result === undefined || result === null) return { result: texts.length > 0 ? texts.join('\n') : null };
      return { result, text: JSON.stringify(result).replace(/(?<=[:,[])"(-?[1-9]\d{15,})"(?=[,\]}])/g, '$1') };
    },
  };
}
