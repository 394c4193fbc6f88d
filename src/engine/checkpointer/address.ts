import type { RunnableConfig } from '@langchain/core/runnables';

/** What a config says about which checkpoints it means. A part that it leaves out is undefined. */
interface Address {
  threadId: string | undefined;
  namespace: string | undefined;
  id: string | undefined;
}

interface Thread {
  threadId: string;
  namespace: string;
}

export function addressOf(config: RunnableConfig): Address {
  const given: { thread_id?: string; checkpoint_ns?: string; checkpoint_id?: string } = config.configurable ?? {};
  return { threadId: given.thread_id, namespace: given.checkpoint_ns, id: given.checkpoint_id };
}

export function requireThread(config: RunnableConfig): Thread {
  const { threadId, namespace = '' } = addressOf(config);
  if (threadId === undefined) throw new Error('Storing a checkpoint or its writes needs `configurable.thread_id`.');
  return { threadId, namespace };
}

export function configOf({ threadId, namespace }: Thread, id: string): RunnableConfig {
  return { configurable: { thread_id: threadId, checkpoint_ns: namespace, checkpoint_id: id } };
}
