import type { Batch } from './file.js';
import { counted } from '../terminal.js';

/** What a backup holds, in words that let the operator compare the two ends of a move. */
export class Contents {
  readonly #rows = new Map<string, number>();
  #jobs = 0;

  count(batch: Batch): Batch {
    if ('jobs' in batch) this.#jobs += batch.jobs.length;
    else this.#rows.set(batch.table, this.rowsOf(batch.table) + batch.rows.length);
    return batch;
  }

  rowsOf(table: string): number {
    return this.#rows.get(table) ?? 0;
  }

  describe(): string {
    const rows = [...this.#rows.values()].reduce((sum, count) => sum + count, 0);
    const [tenants, runs] = [counted(this.rowsOf('tenants'), 'tenant'), counted(this.rowsOf('runs'), 'run')];
    return `${tenants} and ${runs} (${counted(rows, 'row')}, ${counted(this.#jobs, 'job')})`;
  }
}
