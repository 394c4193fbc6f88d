import { Duplex } from 'node:stream';
import type { PGlite } from '@electric-sql/pglite';

// Messages of PostgreSQL's protocol. The one that ends every answer has one more byte, the transaction's status.
const AUTHENTICATED = 'R\0\0\0\x08\0\0\0\0';
const READY = 'Z\0\0\0\x05';

/** PGlite's one session. */
export interface Session {
  pglite: PGlite;
  /** Set once PostgreSQL has given up, as on a failing disk. Only recovery at the next start may touch its files. */
  failure?: Error;
}

/**
 * Stands in for the socket of a `pg` client, so that the embedded database shares its driver with a server.
 * Only one stream may use a session at a time.
 */
export class PgliteStream extends Duplex {
  private greeted = false;

  constructor(private readonly session: Session) {
    super();
  }

  connect(): void {
    const { pglite, failure } = this.session;
    // The stream before this one may have been discarded in the middle of a transaction.
    (failure ? Promise.reject(failure) : pglite.exec('ROLLBACK')).then(
      () => this.emit('connect'),
      (error: Error) => this.destroy(error),
    );
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: (error?: Error) => void): void {
    const request = Buffer.concat(writes.map(({ chunk }) => chunk));
    // PGlite computes on this thread. Answering at once would let a run of statements starve timers and sockets.
    setImmediate(() => {
      this.answer(request).then((response) => {
        done();
        this.push(response);
      }, done);
    });
  }

  private async answer(request: Buffer): Promise<Buffer | null> {
    if (!this.greeted) {
      this.greeted = true;
      return Buffer.from(`${AUTHENTICATED}${READY}I`);
    }
    const isGoodbye = request.toString('latin1', 0, 1) === 'X';
    if (isGoodbye) return null;

    const chunks: Uint8Array[] = [];
    // Each chunk is a view of PGlite's memory, which the next one overwrites.
    const onRawData = (view: Uint8Array) => chunks.push(view.slice());
    // Once PostgreSQL has given up, PGlite would spin for ever on any message that is left.
    for (const piece of splitAfterExecutions(request)) {
      await this.session.pglite.execProtocolRawStream(piece, { syncToFs: false, onRawData });
      if (hasGivenUp(Buffer.concat(chunks.slice(-1)))) break;
    }
    const response = Buffer.concat(chunks);
    if (response.subarray(-READY.length - 1, -1).toString('latin1') === READY) return response;

    const reason = /\0M([^\0]*)/.exec(response.subarray(-1000).toString())?.[1] ?? 'no reason given';
    this.session.failure = new Error(`The embedded database has stopped (${reason}). Restart Weft.`);
    throw this.session.failure;
  }
}

/** A message is a letter for its type, and then its length. */
function* splitAfterExecutions(request: Buffer): Generator<Buffer> {
  let start = 0;
  for (let end = 0; end < request.length;) {
    const isExecution = request.toString('latin1', end, end + 1) === 'E';
    end += 1 + request.readUInt32BE(end + 1);
    if (!isExecution && end < request.length) continue;
    yield request.subarray(start, end);
    start = end;
  }
}

/** Whether an answer ends in an error that ends the session. */
function hasGivenUp(answer: Buffer): boolean {
  return /\0V(PANIC|FATAL)\0(?:[A-Za-z][^\0]*\0)+\0$/.test(answer.subarray(-1000).toString('latin1'));
}
