import { newId } from '../base/ids.js';
import type { Json } from '../base/json.js';
import { Packer } from '../db/blobs.js';
import type { Run, Transaction } from '../db/database.js';
import { recordFileUses, selectFiles, usedBy } from '../db/file-rows.js';
import { insertRun, newRun } from '../db/run-rows.js';
import type { Fields } from '../ir/field.js';
import { type FindFiles, acceptFieldsAndFiles } from '../ir/input-files.js';
import { inputFields } from '../ir/parse.js';
import { admitRun } from './admit.js';
import { acceptMocks } from './mocks.js';
import type { EngineServices } from './services.js';
import { announceStatus } from './status.js';
import type { Worker } from './worker.js';

type Links = 'parentId' | 'parentStep' | 'parentWaitId' | 'rootId' | 'conversationId' | 'turn';

type Inherited = 'chat' | 'formerStarters' | 'recordScope';

export interface RunRequest extends Partial<Pick<Run, Links | Inherited>> {
  tenantId: string;
  workspaceId: string;
  workflowId: string;
  programId: string;
  versionId: string | null;
  startedBy: string;
  trigger: Run['trigger'];
  input: Json;
  /** What `input` is held to, if not the workflow's own inputs. */
  fields?: Fields;
  mocks?: Json;
  /** Finds the files that the caller may give it. Without this, a run can be given only those of its parent. */
  findFiles?: FindFiles;
  idempotencyKey?: string;
  requestHash?: string;
}

/** Accepts a run. Its row and its job commit together, so an accepted run is never lost. `worker` is offered it first. */
export async function startRun(
  { programs, queue, clock, language }: EngineServices,
  tx: Transaction,
  request: RunRequest,
  worker?: Worker,
): Promise<Run> {
  const { input, fields: asked, mocks, findFiles, ...owner } = request;
  await admitRun(tx, request, language.limits.queuedRuns);
  const program = await programs.load(tx, request.programId);
  const id = newId('run');
  const findInherited: FindFiles = (ids) => selectFiles(tx, ids, usedBy({ ...owner, id }));
  const fields = asked ?? inputFields(program.workflow);
  const accepted = await acceptFieldsAndFiles(fields, input, 'input', language.limits, findFiles ?? findInherited);
  const packer = new Packer(request.tenantId, id);
  const run = newRun({
    ...owner,
    id,
    input: packer.pack(accepted.values),
    mocks: mocks === undefined ? undefined : packer.pack(acceptMocks(program, mocks)),
    createdAt: clock.now(),
  });

  tx.defer(insertRun(run));
  packer.flush(tx);
  await recordFileUses(tx, run, accepted.fileIds);
  announceStatus(tx, run);
  const isClaimed = program.lacks.length === 0 && (await worker?.claimEagerly(tx, run, packer));
  if (!isClaimed) await queue.sendRunJob(tx, { tenantId: run.tenantId, runId: id, urgent: run.parentId !== null });
  return run;
}
