import type { Browser } from 'playwright-core';
import { openTab } from './tabs.js';

/** Reads what `weft serve --demo` prints for a newcomer. `signIn` does as they would, in a tab of its own. */
export async function readDemo(server, browser: Browser) {
  const [, address, emails, password, key, workspaceId] = await server.printed(
    /Console +(\S+)[^]*Email +(.+)\s+Password +(\S+)[^]*Admin key +(\S+)\s+Workspace +(\S+)\n/,
  );

  async function signIn(role: string) {
    const tab = await openTab(browser, server.url);
    await tab.page.goto(address);
    await tab.page.getByLabel('Email').fill(emails.split(', ').find((email) => email.startsWith(`${role}@`)));
    await tab.page.getByLabel('Password', { exact: true }).and(tab.page.locator('[type=password]')).fill(password);
    await tab.page.getByRole('button', { name: 'Sign in', exact: true }).click();
    await tab.page.getByRole('button', { name: 'Account' }).waitFor();
    return tab;
  }
  return { key, workspaceId, signIn };
}
