import { type Browser, chromium } from 'playwright-core';
import { findChromium } from './chromium.js';

const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

export const launchChromium = () => chromium.launch({ executablePath: findChromium(), args: QUIET });

/**
 * A tab in a profile of its own, signed in with `key` if there is one. `faults` gathers what no page may ever do: throw,
 * break the content security policy, or ask another host for anything.
 */
export async function openTab(browser: Browser, url: string, { key, ...options } = {}) {
  const localStorage = key ? [{ name: 'weft.credential', value: key }] : [];
  const context = await browser.newContext({
    baseURL: url,
    viewport: { width: 1440, height: 900 },
    locale: 'en-US',
    reducedMotion: 'reduce',
    storageState: { cookies: [], origins: [{ origin: url, localStorage }] },
    ...options,
  });
  const page = await context.newPage();
  const faults: string[] = [];
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  page.on(
    'request',
    (request) => /^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()),
  );
  return { page, faults };
}
