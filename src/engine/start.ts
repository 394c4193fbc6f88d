import { createHash } from 'node:crypto';
import { UserError } from '../base/errors.js';
import { newId } from '../base/ids.js';
import { describeExcess } from '../base/json-size.js';
import { type Json, isJsonObject } from '../base/json.js';
import { required } from '../base/required.js';
import { Packer } from '../db/blobs.js';
import type { Run, Transaction } from '../db/database.js';
import { inputFields } from '../ir/parse.js';
import { acceptFields } from '../ir/input.js';
import { acceptMocks } from './mocks.js';
import type { EngineServices } from './services.js';
import { announceStatus } from './status.js';

export interface RunRequest extends Partial<Pick<Run, 'parentId' | 'parentStep' | 'parentWaitId' | 'rootId'>> {
  tenantId: string;
  workspaceId: string;
  workflowId: string;
  programId: string;
  versionId: string | null;
  startedBy: string;
  input: Json;
  mocks?: Json;
  /** A caller's second request to a workflow under one key gets the run of the first. */
  idempotencyKey?: string;
}

/** Accepts a run. Its row and its job commit together, so an accepted run is never lost. */
export async function startRun(
  { programs, queue, clock, language }: EngineServices,
  tx: Transaction,
  request: RunRequest,
): Promise<{ run: Run; repeated: boolean }> {
  const { input, mocks, ...owner } = request;
  for (const [name, value] of Object.entries({ input, mocks: mocks ?? null })) {
    const excess = describeExcess(value, language.limits);
    if (excess) throw new UserError('LIMIT_EXCEEDED', `\`${name}\` ${excess}.`, name);
  }

  // Looked up before the input is checked: the first request may have gone to a version that takes other inputs.
  const requestHash = request.idempotencyKey === undefined ? undefined : hashOf(request);
  const earlier = await findRepeated(tx, request, requestHash);
  if (earlier) return { run: earlier, repeated: true };

  const program = await programs.load(tx, request.programId);
  const id = newId('run');
  const packer = new Packer(request.tenantId, id);
  const [run] = await tx.run.createManyAndReturn({
    data: {
      ...owner,
      id,
      status: 'QUEUED',
      requestHash,
      input: packer.pack(acceptFields(inputFields(program.workflow), input, 'input', language.limits)),
      mocks: mocks === undefined ? undefined : packer.pack(acceptMocks(program, mocks)),
      createdAt: clock.now(),
    },
    skipDuplicates: true,
  });
  if (!run) return { run: required(await findRepeated(tx, request, requestHash)), repeated: true };

  await packer.flush(tx);
  await queue.sendRunJob(tx, { tenantId: run.tenantId, runId: id, urgent: run.parentId !== null });
  await announceStatus(tx, run);
  return { run, repeated: false };
}

async function findRepeated(tx: Transaction, request: RunRequest, requestHash?: string): Promise<Run | null> {
  const { workflowId, startedBy, idempotencyKey } = request;
  if (idempotencyKey === undefined) return null;
  const run = await tx.run.findFirst({ where: { workflowId, startedBy, idempotencyKey } });
  if (run && run.requestHash !== requestHash) {
    const message = 'This idempotency key already started a run with another input. Use a new key for a new run.';
    throw new UserError('IDEMPOTENCY_CONFLICT', message, 'idempotencyKey');
  }
  return run;
}

function hashOf({ input, mocks, versionId }: RunRequest): string {
  const text = JSON.stringify([input ?? {}, mocks, versionId === null], (_, value: unknown) =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
  return createHash('sha256').update(text).digest('base64url');
}
