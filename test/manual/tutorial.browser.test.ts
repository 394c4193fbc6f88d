import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readDemo } from '../support/demo.js';
import { fencesIn, readPage, shownJson } from '../support/manual.js';
import { cleanEnv, root, watch } from '../support/process.js';
import { createScratch } from '../support/scratch.js';
import { launchChromium } from '../support/tabs.js';

const ADDRESS = 'http://127.0.0.1:4000';

/** One shell for many commands, so that an alias, a variable and a `cd` last. Both outputs come as one text. */
function openTerminal() {
  const shell = spawn('sh', [], { cwd: root, env: { ...cleanEnv(), TMPDIR: createScratch() } });
  const watched = watch(shell);
  onTestFinished(() => watched.kill());
  let count = 0;

  return async function type(commands: string) {
    const [from, marker] = [watched.output.stdout.length, `<done ${++count}>`];
    shell.stdin.write(`{\n${commands}\n} </dev/null 2>&1\necho '${marker}'\n`);
    const { index } = await watched.printed(new RegExp(`${marker}\n`));
    return watched.output.stdout.slice(from, index);
  };
}

/** What the page shows as a pattern: `…` is any lines where it stands alone, and else any text within the line. */
function patternOf(shown: string) {
  const escaped = shown.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll(/^…\n/gm, '(?:.*\n)*').replaceAll('…', '.+')}$`);
}

const withoutTimes = (trace: string) => trace.replaceAll(/ \(\d+ ms\)$|, \d+ ms(?=\)$)/gm, '');

/** Does what a reader does with each block, in order. `seen` is what the first terminal has printed. */
async function follow(blocks, seen: string) {
  const type = openTerminal();
  const pathOf = async (name) => join((await type('pwd')).trim(), name);
  const copyId = (_, prefix) => seen.match(new RegExp(`\\b${prefix}[\\w-]+`, 'g')).at(-1);
  let unread = '';

  function read() {
    const output = unread;
    unread = '';
    return output;
  }

  const actions = {
    async sh(commands) {
      expect(unread, 'the page does not show this output').toBe('');
      unread = await type(commands.replaceAll(/\b([a-z]+_)…/g, copyId));
      seen += unread;
    },
    yaml: async (text) => writeFileSync(await pathOf(/^# (.+)/.exec(text)[1]), text),
    async diff(text) {
      const [path, [, before, after]] = [await pathOf('returns.yaml'), /^-(.+)\n\+(.+)\n$/.exec(text)];
      writeFileSync(path, readFileSync(path, 'utf8').split(before).join(after));
    },
    json: (shown) => expect(JSON.parse(read())).toMatchObject(shownJson(shown)),
    text: (shown) => expect(withoutTimes(read())).toMatch(patternOf(shown)),
  };
  for (const { language, text } of blocks) await actions[language](text);
  expect(unread, 'the page does not show this output').toBe('');
}

test('each command of the tutorial prints what the page shows, and the console has the run', async () => {
  const tutorial = readPage('docs/tutorial.md');
  const env = { ...cleanEnv(), WEFT_DATA_DIR: join(createScratch(), 'data'), WEFT_PORT: '0' };
  const server = watch(spawn('sh', ['-c', `exec ${fencesIn(tutorial)[0].text}`], { cwd: root, env }));
  onTestFinished(() => server.kill());
  const [greeting, url] = await server.printed(/^Weft is listening on (\S+)\n[^]*^curl [^]*\n\n/m);
  const [, shownGreeting, ...blocks] = fencesIn(tutorial.replaceAll(ADDRESS, url));
  expect(greeting).toMatch(patternOf(shownGreeting.text));

  await follow(blocks, greeting);

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const { page, faults } = await (await readDemo({ ...server, url }, browser)).signIn('admin');
  const nodeOf = (id) => page.locator(`.react-flow__node[data-id="${id}"]`);
  await page.getByRole('link', { name: 'Returns', exact: true }).click();
  await nodeOf('look_up').waitFor();
  await page.getByRole('navigation', { name: 'Workflow' }).getByRole('link', { name: 'Runs' }).click();
  await page.locator('a[href*="run_"]').first().click();
  await nodeOf('refused').getByRole('img', { name: 'Skipped' }).waitFor();
  await page.getByRole('button', { name: /^review / }).click();
  await page.getByText('It came back unused').first().waitFor();
  await page.getByRole('link', { name: 'Approvals', exact: true }).waitFor();
  expect(faults).toEqual([]);
});
