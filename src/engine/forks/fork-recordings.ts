import { required } from '../../base/required.js';
import { isCallType } from '../../compiler/call-rules.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { RecordingLookup } from '../../compiler/recorded-step.js';
import type { Run } from '../../db/database.js';
import type { RecordedChild } from '../children.js';
import type { LoadedProgram } from '../programs.js';
import { lookupOf } from '../recordings/lookup.js';
import type { Recording } from '../recordings/recording.js';

/** What a hold of a fork, or of a run below one, has on record. */
export class ForkRecordings {
  readonly find: RecordingLookup;
  readonly #idempotent = new Set<PlannedNode>();
  readonly #children: Map<number, Recording['child']>;

  constructor(
    { startedBy }: Run,
    private readonly program: LoadedProgram,
    recordings: Recording[],
    now: () => Date,
  ) {
    const isIdempotent = (node: PlannedNode) => this.#idempotent.has(node);
    this.find = lookupOf(recordings, { program, now, fork: { startedBy, isIdempotent } });
    this.#children = new Map(recordings.flatMap(({ child }) => (child ? [[child.scope, child] as const] : [])));
  }

  /** Finding out may take a query, and a stepper never waits. */
  async learn(isIdempotent: (node: PlannedNode) => Promise<boolean>): Promise<void> {
    for (const node of this.program.nodes.values()) {
      if (isCallType(node.spec) && (await isIdempotent(node))) this.#idempotent.add(node);
    }
  }

  childOf(scope: number): RecordedChild {
    const { workflowId, versionId, programId } = required(this.#children.get(scope));
    return { workflowId, versionId, programId, recordScope: scope };
  }
}
