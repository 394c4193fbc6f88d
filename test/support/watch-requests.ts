import { vi } from 'vitest';

/** Gathers the GraphQL errors that a page is sent from now on, by HTTP or on a socket. */
export function watchRequests(page) {
  const errors: string[] = [];
  const pending = new Set();
  const note = (found) => errors.push(...(found ?? []).map(({ message, path }) => `${page.url()} ${path}: ${message}`));

  page.on('request', (request) => pending.add(request));
  page.on('requestfailed', (request) => pending.delete(request));
  page.on('requestfinished', async (request) => {
    // The body is gone if the page has been left.
    const body = request.url().endsWith('/graphql') && request.response().then((response) => response.json());
    if (body) note((await body.catch(() => ({}))).errors);
    pending.delete(request);
  });
  page.on('websocket', (socket) =>
    socket.on('framereceived', (frame) => {
      const { type, payload } = JSON.parse(frame.payload);
      note(type === 'error' ? payload : payload?.errors);
    }),
  );

  async function isIdle() {
    await page.evaluate('new Promise(requestAnimationFrame)');
    return (await page.locator('[role=status][aria-label=Loading]:visible').count()) === 0 && pending.size === 0;
  }
  /** Twice, since what one answer shows may ask for more. */
  const untilIdle = () => vi.waitUntil(async () => (await isIdle()) && isIdle(), { timeout: 60_000, interval: 20 });
  return { errors, untilIdle };
}
