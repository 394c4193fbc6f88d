import type { RunnableConfig } from '@langchain/core/runnables';
import type { Checkpoint, CheckpointMetadata, CheckpointTuple } from '@langchain/langgraph-checkpoint';
import type { RunState } from '../../compiler/run-state.js';
import type { Database, Transaction } from '../../db/database.js';
import { configOf, requireThread } from '../checkpointer/address.js';
import { Checkpointer, replaceCheckpoint } from '../checkpointer/checkpointer.js';

type Save = (state: RunState, storeCheckpoint: (tx: Transaction) => Promise<void>) => Promise<void>;

export function runStateOf(checkpoint: Checkpoint): RunState | undefined {
  return checkpoint.channel_values.run as RunState | undefined;
}

/** The checkpointer of one hold of one run. It keeps only the latest checkpoint, and stores it through the journal. */
export class JournalSaver extends Checkpointer {
  constructor(
    db: Database,
    private readonly tenantId: string,
    /** Read after the run was claimed. If it has been lost since, the first commit fails. */
    private readonly claimed: CheckpointTuple | undefined,
    private readonly save: Save,
  ) {
    super(tenantId, (work) => db.withTenant(tenantId, work));
  }

  override async getTuple(): Promise<CheckpointTuple | undefined> {
    return this.claimed;
  }

  override async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
  ): Promise<RunnableConfig> {
    const state = runStateOf(checkpoint);
    // LangGraph makes two checkpoints before the first task. A run that has neither starts over, which is the same.
    if (state?.turns)
      await this.save(state, (tx) => replaceCheckpoint(tx, this.tenantId, config, checkpoint, metadata));
    return configOf(requireThread(config), checkpoint.id);
  }

  /** A task that has no checkpoint has committed no step either, so it must run again rather than be replayed. */
  override async putWrites(): Promise<void> {}
}
