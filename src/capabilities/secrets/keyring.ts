/** No environment variable can hold it. */
const SEPARATOR = '\0';

/** Several secret keys as one text. The first seals and signs, and any of them opens and verifies. */
export function keyringOf(secretKey: string, fallbackKeys: readonly string[] = []): string {
  const keys = [secretKey, ...fallbackKeys];
  if (keys.some((key) => key.includes(SEPARATOR))) throw new Error('A secret key cannot have a NUL character.');
  return keys.join(SEPARATOR);
}

export function keysIn(keyring: string) {
  return keyring.split(SEPARATOR) as [current: string, ...fallbacks: string[]];
}
