import { type Browser, chromium } from 'playwright-core';
import { expect } from 'vitest';
import { findChromium } from './chromium.js';
import type { ServerOptions } from './server.js';
import { testWith } from './weft.js';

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

/** As `testWith`, with `open(client, path)`: the console as that client sees it. With null, nobody is signed in. */
export function consoleTestWith(options: ServerOptions) {
  return testWith(options).extend({
    browser: [
      async ({}, use) => {
        const browser = await launchChromium();
        await use(browser);
        await browser.close();
      },
      { scope: 'file' },
    ],
    open: async ({ browser, server }, use) => {
      const tabs = [];
      await use(async (client, path = '/', contextOptions = {}) => {
        const tab = await openTab(browser, server.url, { key: client?.key, ...contextOptions });
        tabs.push(tab);
        await tab.page.goto(path);
        return tab.page;
      });
      for (const { page } of tabs) await page.context().close();
      expect(tabs.flatMap(({ faults }) => faults)).toEqual([]);
    },
  });
}

export const test = consoleTestWith({});
