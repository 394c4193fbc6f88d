// Imports every Dify export in a folder, checks each draft, and rehearses those that hold no Python.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../src/base/errors.js';
import { defaultLimits as limits } from '../src/base/limits.js';
import { translateDify } from '../src/importers/dify/translate.js';
import { checkWorkflow } from '../src/ir/check.js';
import { readDocument } from '../src/ir/text/read-document.js';
import { createLanguage } from '../src/nodes/language.js';
import { createRehearser } from './dify/rehearser.js';

const EXPECTED = ['CAPABILITY_UNKNOWN', 'CODE_DISABLED', 'IMPORT_UNSUPPORTED'];
const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder of exports: npm run bench:dify -- FOLDER');

const language = createLanguage({ limits });
const rehearser = createRehearser(language);
/** A tenant that has registered nothing, and has not turned code on. */
const newTenant = { catalogue: { find: () => undefined, names: () => [] }, optIns: {} };

async function measure(path: string) {
  const { value } = readDocument(readFileSync(path, 'utf8'), limits);
  const { ir, diagnostics } = translateDify(value, limits);
  const errors = checkWorkflow(ir, language, newTenant).filter(({ severity }) => severity === 'ERROR');
  const others = errors
    .filter(({ code }) => !EXPECTED.includes(code))
    .map(({ code, message }) => `${code}: ${message}`);
  const python = JSON.stringify(value).includes('"code_language":"python3"');
  const rehearsal = python || others.length > 0 ? undefined : await rehearser.run(ir);
  return {
    python,
    imported: others.length === 0,
    unsupported: errors.filter(({ code }) => code === 'IMPORT_UNSUPPORTED').length,
    notices: diagnostics.length,
    run: rehearsal?.status ?? '',
    problem: others[0] ?? rehearsal?.error?.message ?? '',
  };
}

const rows = [];
for (const file of readdirSync(folder).filter((name) => /\.ya?ml$/.test(name))) {
  const refused = (error: unknown) => ({ python: false, imported: false, run: '', problem: messageOf(error) });
  rows.push({ file, ...(await measure(join(folder, file)).catch(refused)) });
}
await rehearser.close();

const imported = rows.filter((row) => row.imported).length;
const withoutPython = rows.filter(({ python }) => !python);
const completed = withoutPython.filter(({ run }) => run === 'COMPLETED').length;
console.table(rows);
console.log(`${imported} of ${rows.length} import with no error other than ${EXPECTED.join(', ')}.`);
console.log(`${completed} of the ${withoutPython.length} without Python run to completion with outside calls mocked.`);
process.exitCode = Number(imported < rows.length);
