/** Rejects a file that is not UTF-8, which `File.text` would misread without a word. */
export async function readText(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    // UTF-16 without a byte order mark is valid UTF-8, in which every other character is NUL.
    if (!text.includes('\0')) return text;
  } catch {
    // It is refused below.
  }
  throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8, and choose it again.`);
}
