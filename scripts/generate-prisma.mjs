// Generates the Prisma client into src/db/generated.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const requireAsPrisma = createRequire(import.meta.resolve('prisma/build/index.js'));

// `@prisma/engines` downloads a native engine that generating never runs, both as it is installed and when the CLI calls
// this. So package.json overrides it with the package that holds only its version.
requireAsPrisma('@prisma/engines').ensureNeededBinariesExist = () => {};

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
process.env.CHECKPOINT_DISABLE = '1';
process.argv.splice(2, Infinity, 'generate', '--no-hints');
requireAsPrisma('./index.js');
