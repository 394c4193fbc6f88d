// Data stored by a release opens whole, and its waiting runs finish.
import { describe, expect, test } from 'vitest';
import { importInto } from '../support/bundles.js';
import { casesOf } from '../support/cases.js';
import { createClient } from '../support/client.js';
import { runWeft } from '../support/process.js';
import { runHandle } from '../support/run-handle.js';
import { workflowHandle } from '../support/workflow-handle.js';
import { createEmptyDatabase, loadDump, openRelease, unzip } from './open-release.js';
import { releases } from './releases.js';
import { embeddedVersion } from './surface.js';

describe.for(releases)('release $name', (release) => {
  const { manifest, pathOf, read } = release;
  const { reads, events } = JSON.parse(unzip(pathOf('answers.json.gz')));

  async function fromDump() {
    const database = await createEmptyDatabase();
    await loadDump(database, unzip(pathOf('database.sql.gz')));
    return openRelease(release, database);
  }

  async function fromBackup() {
    const database = await createEmptyDatabase();
    const env = { ...database.env, WEFT_SECRET_KEY: manifest.secretKey };
    expect(await runWeft(['restore', pathOf('backup.weft')], { env })).toMatchObject({ code: 0 });
    return openRelease(release, database);
  }

  test.for([
    ['database', fromDump],
    ['backup', fromBackup],
  ] as const)('its %s reads as it did, and its runs finish', async ([, open]) => {
    const { server, services, admin } = await open();

    for (const { query, data } of reads) expect(await admin.query(query)).toEqual(data);
    expect(await (await admin.send(`/files/${manifest.file.id}`)).text()).toBe(manifest.file.text);
    const { token } = await createClient(server).mutate('signIn', manifest.member.signIn, 'token');
    for (const key of [manifest.member.session, token]) {
      const { viewer } = await createClient(server, key).query('{ viewer { member { email } } }');
      expect(viewer.member.email).toBe(manifest.member.signIn.email);
    }

    server.work();
    for (const [index, { where, id, output, callback }] of manifest.runs.entries()) {
      if (callback) await fetch(server.url + callback.path, { method: 'POST', body: JSON.stringify(callback.body) });
      const run = await finish(admin, id);
      expect(await run.output(), `the run that waited ${where}`).toEqual(output);
      expect((await run.events()).slice(0, events[index].length)).toEqual(events[index]);
    }
    const paid: string[] = services.calls.filter(({ path }) => path === '/pay').map(({ body }) => body.what);
    const owed: string[] = manifest.runs.flatMap(({ pays }) => pays);
    expect(paid.toSorted()).toEqual(owed.toSorted());

    const { reply, ...turn } = manifest.chat;
    expect(await admin.mutate('chatSend', { ...turn, waitMs: 60_000 }, 'reply { text }')).toEqual({
      reply: { text: reply },
    });
  });

  test('its bundle and its workflow of every node type import and run', async () => {
    const { server, admin } = await fromDump();
    server.work();
    const { workspace } = await admin.mutate('workspaceCreate', { name: 'Another' }, 'workspace { id }');
    const weft = { ...admin, workspaceId: workspace.id };

    const { workflow, diagnostics, userErrors } = await importInto(weft, read('bundle.yaml'));
    expect({ diagnostics, userErrors }).toEqual({ diagnostics: [], userErrors: [] });
    expect(await casesOf(weft, workflow).run()).toMatchObject({ passed: true, results: [{ name: 'Greets' }] });

    const imported = await importInto(weft, read('every-node.json'));
    expect(imported.diagnostics.filter(({ severity }) => severity === 'ERROR')).toMatchObject([
      { code: 'IMPORT_UNSUPPORTED' },
    ]);
    const { input, mocks, output } = manifest.runs.find((run) => run.mocks);
    const { id } = await workflowHandle(admin, imported.workflow.id).start(input, { draft: true, mocks });
    expect(await (await finish(admin, id)).output()).toEqual(output);
  });

  test('the embedded database is still the PostgreSQL that can open its data directories', async () => {
    expect(await embeddedVersion()).toBe(manifest.embeddedVersion);
  });
});

/** Approves whatever the run asks, until it ends. */
async function finish(admin, id: string) {
  const run = runHandle(admin, id);
  for await (const { type } of run.follow()) {
    for (const approval of type === 'RUN_WAITING' ? await run.approvals() : []) {
      await admin.mutate('approvalDecide', { approvalId: approval.id, approved: true, comment: 'later' });
    }
  }
  return run;
}
