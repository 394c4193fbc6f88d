import type { RunnableConfig } from '@langchain/core/runnables';
import type { Checkpoint, CheckpointMetadata, CheckpointTuple } from '@langchain/langgraph-checkpoint';
import { required } from '../../base/required.js';
import type { RunState } from '../../compiler/run-state.js';
import type { Database, Run, Statement } from '../../db/database.js';
import { configOf, requireThread } from '../checkpointer/address.js';
import { Checkpointer, replaceCheckpoint } from '../checkpointer/checkpointer.js';

type Save = (state: RunState, storeCheckpoint: Statement) => Promise<void>;

export function runStateOf(checkpoint: Checkpoint): RunState | undefined {
  return checkpoint.channel_values.run as RunState | undefined;
}

/** The checkpointer of one hold of one run. It keeps only the latest checkpoint, and stores it through the journal. */
export class JournalCheckpointer extends Checkpointer {
  #latest?: Pick<CheckpointTuple, 'checkpoint' | 'metadata'>;

  constructor(
    db: Database,
    private readonly run: Run,
    /** Read after the run was claimed. If it has been lost since, the first commit fails. */
    private readonly claimed: CheckpointTuple | undefined,
    private readonly save: Save,
  ) {
    super(run.tenantId, (work) => db.withTenant(run.tenantId, work));
  }

  override async getTuple(): Promise<CheckpointTuple | undefined> {
    return this.claimed;
  }

  override async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
  ): Promise<RunnableConfig> {
    this.#latest = { checkpoint, metadata };
    const state = runStateOf(checkpoint);
    // LangGraph makes two checkpoints before the first task. A run that has neither starts over, which is the same.
    if (state?.turns) await this.saveState(state);
    return configOf(requireThread(config), checkpoint.id);
  }

  /**
   * Stores the latest checkpoint with this state, which may be from the middle of its task. The node that the checkpoint
   * names may be behind it, which does no harm: every node's task goes on from any state.
   */
  saveState(state: RunState): Promise<void> {
    const { checkpoint, metadata } = required(this.#latest ?? this.claimed);
    const stored = { ...checkpoint, channel_values: { ...checkpoint.channel_values, run: state } };
    const thread = { configurable: { thread_id: this.run.id } };
    return this.save(state, replaceCheckpoint(this.run.tenantId, thread, stored, required(metadata)));
  }

  /** A task that has no checkpoint has committed no step either, so it must run again rather than be replayed. */
  override async putWrites(): Promise<void> {}
}
