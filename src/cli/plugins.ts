import { access } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { UserError } from '../base/errors.js';
import { decodeJson } from '../base/json.js';
import { defaultLimits } from '../base/limits.js';
import { provideTools } from '../capabilities/tools/code-tools.js';
import type { Catalogue } from '../ir/check.js';
import { createLanguage } from '../nodes/language.js';
import { errorOf } from '../nodes/plugins/call-plugin.js';
import { requireShape } from '../nodes/plugins/contract.js';
import { type Extension, type Plugin, kit } from '../nodes/plugins/kit.js';

export interface PluginOptions {
  plugin?: string[];
}

const list = z.array(z.unknown()).optional();
const extensionSchema = z.strictObject({ nodeTypes: list, reducers: list, tools: list });

/** What the files add, together. The first that cannot be used stops the start. */
export async function loadPlugins({ plugin: paths = [] }: PluginOptions): Promise<Extension> {
  let all: Required<Extension> = { nodeTypes: [], reducers: [], tools: [] };
  for (const path of paths) {
    try {
      const { nodeTypes = [], reducers = [], tools = [] } = await importPlugin(path);
      all = {
        nodeTypes: [...all.nodeTypes, ...nodeTypes],
        reducers: [...all.reducers, ...reducers],
        tools: [...all.tools, ...tools],
      };
      // After each file, so that a wrong shape or a taken name is laid at the right one.
      createLanguage({ ...all, limits: defaultLimits });
      provideTools(all.tools, defaultLimits);
    } catch (error) {
      const reason = errorOf(error).message.replace(/\s*\n\s*/g, ' ');
      throw new UserError('PLUGIN_INVALID', `The plugin ${path} cannot be loaded: ${reason}`);
    }
  }
  return all;
}

/** Adds the built-in tools and the plugins'. Without a catalogue, any other name is taken on trust. */
export function withCodeTools(catalogue: Catalogue | undefined, { tools = [] }: Extension): Catalogue {
  const signatures = new Map(
    provideTools(tools, defaultLimits).map(({ row }) => [row.name, decodeJson<object>(row.settings)]),
  );
  return {
    ...catalogue,
    find: (kind, name, version) =>
      catalogue?.find(kind, name, version) ??
      (kind === 'tool' ? signatures.get(name) : undefined) ??
      (catalogue ? undefined : {}),
    names: (kind) => [...new Set([...(catalogue?.names(kind) ?? []), ...(kind === 'tool' ? signatures.keys() : [])])],
  };
}

async function importPlugin(path: string): Promise<Extension> {
  await access(path);
  if (/\.m?ts$/.test(path) && !Reflect.get(process.features, 'typescript')) {
    throw new Error('This version of Node does not run TypeScript. Compile the plugin to JavaScript first.');
  }
  const { default: plugin } = (await import(pathToFileURL(path).href)) as { default?: Plugin };
  if (plugin === undefined) throw new Error('It has no default export.');
  return requireShape(extensionSchema, typeof plugin === 'function' ? await plugin(kit) : plugin, 'What it exports');
}
