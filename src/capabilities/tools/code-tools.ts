import { hash } from 'node:crypto';
import { z } from 'zod';
import { StepError, messageOf } from '../../base/errors.js';
import { type Json, encodeJson } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { CodeTool } from '../../nodes/code-tool.js';
import { errorOf } from '../../nodes/plugins/call-plugin.js';
import { requireShape } from '../../nodes/plugins/contract.js';
import { requireJson } from '../../nodes/plugins/require-json.js';
import { hideLinks } from '../files/links.js';
import { fileText, fileWrite } from '../files/tools.js';
import type { Provided } from '../registry/kind.js';
import { capabilityName } from '../registry/registration.js';
import { createScrubber } from '../secrets/scrubber.js';
import { acceptSchema } from './accept-schema.js';
import { openTool } from './call-tool.js';
import type { Invoker, ToolSettings } from './tool.js';

const builtInTools: CodeTool[] = [fileText, fileWrite];

const shape = z.strictObject({
  name: capabilityName,
  description: z.string(),
  inputSchema: z.json().optional(),
  outputSchema: z.json().optional(),
  idempotent: z.boolean().optional(),
  execute: z.custom((given) => typeof given === 'function', 'must be a function'),
});

/** The built-in tools and these. Throws if one is shaped wrongly or takes a name in use. */
export function provideTools(fromPlugins: readonly CodeTool[], limits: Limits): Provided[] {
  const provided = [
    ...builtInTools.map((tool) => provide(tool, 'BUILT_IN', limits)),
    ...fromPlugins.map((tool) => provide(tool, 'PLUGIN', limits)),
  ];
  const names = provided.map(({ row }) => row.name);
  const taken = names.find((name, index) => names.indexOf(name) !== index);
  if (taken !== undefined) throw new Error(`There is already a tool "${taken}".`);
  return provided;
}

function provide(tool: CodeTool, source: ToolSettings['source'], limits: Limits): Provided {
  const subject = typeof tool?.name === 'string' ? `The tool "${tool.name}"` : 'A tool';
  const { name, description, idempotent = false } = requireShape(shape, tool, subject);
  const settings = {
    source,
    description,
    idempotent,
    inputSchema: acceptSchema(tool.inputSchema, `${subject}: inputSchema`, limits),
    outputSchema: acceptSchema(tool.outputSchema, `${subject}: outputSchema`, limits),
  };
  return {
    row: {
      // The same in every process, and with a time of zero, so that it sorts as older than any registered tool.
      id: `tool_${hash('sha256', name).slice(0, 20).padStart(32, '0')}`,
      tenantId: null,
      kind: 'tool',
      name,
      settings: encodeJson(settings),
      secrets: new Uint8Array(),
      createdAt: new Date(0),
    },
    opened: openTool(settings, codeInvoker(tool, subject)),
  };
}

function codeInvoker(tool: CodeTool, subject: string): Invoker {
  return {
    subject,
    scrubber: createScrubber([]),
    async invoke({ tenantId, files }, input, { signal, idempotencyKey }) {
      try {
        // Copies both ways: the input shares its parts with the state, and the tool may keep what it gave.
        const execute = async () => tool.execute(structuredClone(input), { signal, idempotencyKey, tenantId, files });
        const result = requireJson((await unlessAborted(execute, signal)) ?? null, 'Its result');
        return { result: JSON.parse(hideLinks(JSON.stringify(result))) as Json };
      } catch (thrown) {
        signal.throwIfAborted();
        const error = errorOf(thrown);
        if (error instanceof StepError) throw new StepError(error.code, hideLinks(error.message), error.options);
        throw new StepError('TOOL_FAILED', `${subject} failed: ${hideLinks(messageOf(error))}`, {
          hint: 'Check what the step sends, or show this to the developer who provides the tool.',
        });
      }
    },
  };
}

/** A tool may ignore its signal. */
function unlessAborted<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}
