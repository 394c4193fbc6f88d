import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const RELEASES = join(import.meta.dirname, 'releases');

/** Each folder that `npm run compat:record` has made. `manifest` is what the release says about its own database. */
export const releases = readdirSync(RELEASES).map((name) => {
  const pathOf = (file: string) => join(RELEASES, name, file);
  const read = (file: string) => readFileSync(pathOf(file), 'utf8');
  return { name, pathOf, read, manifest: JSON.parse(read('manifest.json')) };
});
