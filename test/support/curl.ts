import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The `curl` commands in what the demo printed. */
export function curlCommandsIn(text: string) {
  return text.match(/^curl (.*\\\n)*.*$/gm) ?? [];
}

/** Pastes a `runStart` command into a shell, and gives its payload. */
export async function paste(command: string) {
  const { stdout } = await promisify(execFile)('sh', ['-c', command], { env: { PATH: process.env.PATH } });
  const { data, errors } = JSON.parse(stdout);
  if (errors) throw new Error(stdout);
  return data.runStart;
}
