import { defaultLimits } from '../base/limits.js';
import { irSchemaOf } from '../ir/json-schema.js';
import { createLanguage } from '../nodes/language.js';
import { type PluginOptions, loadPlugins } from './plugins.js';

export async function schema(options: PluginOptions): Promise<void> {
  const language = createLanguage({ ...(await loadPlugins(options)), limits: defaultLimits });
  process.stdout.write(`${JSON.stringify(irSchemaOf(language), null, 2)}\n`);
}
