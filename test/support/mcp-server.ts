import type { ServerResponse } from 'node:http';
import { type Call, startLoopback } from './loopback.js';

interface OfferedTool {
  name: string;
  /** Gives the result of a call. One that has begun or destroyed the response itself is left to it. */
  call?(input, exchange: { call: Call; response: ServerResponse }): unknown;
  [key: string]: unknown;
}

export const textResult = (text: string, rest = {}) => ({ content: [{ type: 'text', text }], ...rest });

/** Speaks streamable HTTP with sessions. It lists one tool to a page in JSON, and answers calls with a stream. */
export async function startMcpServer(initial: OfferedTool[] = []) {
  let tools = initial;
  let sessions = 0;

  const server = await startLoopback(async (call, response) => {
    const { id, method, params } = call.body ?? {};
    const answer = (result: unknown) => JSON.stringify({ jsonrpc: '2.0', id, result });
    const json = { 'content-type': 'application/json' };
    if (method === 'initialize') {
      const serverInfo = { name: 'stand-in', version: '1' };
      response.writeHead(200, { ...json, 'mcp-session-id': `session-${++sessions}` });
      response.end(answer({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo }));
    } else if (!call.headers['mcp-session-id'] || call.headers['mcp-protocol-version'] !== '2025-06-18') {
      response.writeHead(400).end('No session');
    } else if (method === 'tools/list') {
      const at = Number(params?.cursor ?? 0);
      const page = tools.slice(at, at + 1).map((tool) => ({ inputSchema: { type: 'object' }, ...tool }));
      response
        .writeHead(200, json)
        .end(answer({ tools: page, ...(at + 1 < tools.length && { nextCursor: `${at + 1}` }) }));
    } else if (method === 'tools/call') {
      const result = await tools.find(({ name }) => name === params.name)?.call?.(params.arguments, { call, response });
      if (response.headersSent || response.destroyed) return;
      const unknown = JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32602, message: 'Unknown tool' } });
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(`id: 1\ndata:\n\nevent: message\ndata: ${result ? answer(result) : unknown}\n\n`);
    } else {
      response.writeHead(202).end();
    }
  });

  return {
    ...server,
    offer: (next: OfferedTool[]) => void (tools = next),
    untilMethod: (method: string) => server.untilCall(1, (call) => call.body?.method === method),
  };
}
