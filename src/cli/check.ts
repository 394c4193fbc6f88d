import { checkWorkflow } from '../ir/check.js';
import { type Diagnostic, hasErrors } from '../ir/diagnostic.js';
import { createLanguage } from '../nodes/language.js';
import { catalogueOf, readCapabilitiesFile } from './capabilities-file.js';
import { type PluginOptions, loadPlugins, withCodeTools } from './plugins.js';
import { type DocumentFile, readDocumentFile } from './read-file.js';
import { readLimits } from './settings.js';
import { print } from './terminal.js';

export interface CheckOptions extends PluginOptions {
  capabilities?: string;
}

export async function check(path: string, options: CheckOptions): Promise<void> {
  const limits = readLimits(process.env);
  const extension = await loadPlugins(options);
  const language = createLanguage({ ...extension, limits });
  const file = await readDocumentFile(path, limits);
  const capabilities = options.capabilities && (await readCapabilitiesFile(options.capabilities, limits));
  const catalogue = withCodeTools(capabilities ? catalogueOf(capabilities) : undefined, extension);
  const diagnostics = checkWorkflow(file.value, language, { catalogue });

  printDiagnostics(process.stdout, file, diagnostics);
  print(process.stdout, `${path}: ${summarise(diagnostics)}`);
  if (hasErrors(diagnostics)) process.exitCode = 1;
}

export function printDiagnostics(stream: NodeJS.WritableStream, file: DocumentFile, diagnostics: Diagnostic[]): void {
  for (const { path, severity, code, message, hint } of diagnostics) {
    print(stream, `${file.place(path)}: ${severity.toLowerCase()} ${code}: ${message}`, `  hint: ${hint}`);
  }
}

function summarise(diagnostics: Diagnostic[]): string {
  if (diagnostics.length === 0) return 'no problems';
  const errors = diagnostics.filter(({ severity }) => severity === 'ERROR').length;
  const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? '' : 's'}`;
  return `${count(errors, 'error')}, ${count(diagnostics.length - errors, 'warning')}`;
}
