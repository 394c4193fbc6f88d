import fs from 'node:fs';

/** Makes a file's content, or the names in a directory, outlast a power cut. */
export function syncPath(path: string): void {
  const isDirectory = fs.statSync(path).isDirectory();
  if (isDirectory && process.platform === 'win32') return;
  const descriptor = fs.openSync(path, isDirectory ? 'r' : 'r+');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
