import { expect } from 'vitest';
import type { ServerOptions } from './server.js';
import { launchChromium, openTab } from './tabs.js';
import { testWith } from './weft.js';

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
