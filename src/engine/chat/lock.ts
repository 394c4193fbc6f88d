import type { Transaction } from '../../db/database.js';

/** False if there is no such conversation. It is taken after any run's lock, and before any blob's. */
export async function lockConversation(tx: Transaction, id: string): Promise<boolean> {
  return (await tx.$queryRaw<unknown[]>`SELECT 1 FROM conversations WHERE id = ${id} FOR NO KEY UPDATE`).length > 0;
}
