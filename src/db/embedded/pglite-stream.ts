import { Duplex } from 'node:stream';
import type { PGlite } from '@electric-sql/pglite';

/** AuthenticationOk and ReadyForQuery, in PostgreSQL's protocol. */
const GREETING = Buffer.from('R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I');

/**
 * Stands in for the socket of a `pg` client, so that the embedded database shares its driver with a server.
 * PGlite has a single session: only one stream may be in use at a time.
 */
export class PgliteStream extends Duplex {
  private greeted = false;

  constructor(private readonly pglite: PGlite) {
    super();
  }

  connect(): void {
    // The stream before this one may have been discarded in the middle of a transaction.
    this.pglite.exec('ROLLBACK').then(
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

  override _final(done: () => void): void {
    this.push(null);
    done();
  }

  private async answer(request: Buffer): Promise<Buffer> {
    if (!this.greeted) {
      this.greeted = true;
      return GREETING;
    }
    const chunks: Uint8Array[] = [];
    // Each chunk is a view of PGlite's memory, which the next one overwrites.
    await this.pglite.execProtocolRawStream(request, {
      syncToFs: false,
      onRawData: (view) => chunks.push(view.slice()),
    });
    return Buffer.concat(chunks);
  }
}
