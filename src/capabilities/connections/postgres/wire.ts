import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';

/**
 * What the driver takes for its socket. The driver trusts its server: it gathers a message of any size, and throws out
 * of an event handler, which would end the process, at one that it cannot read. Here the server is a tenant's.
 */
export class Wire extends Duplex {
  constructor(
    private readonly socket: Socket,
    limit: { bytes: number; failure(): Error },
  ) {
    super();
    let bytes = 0;
    socket.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > limit.bytes) this.destroy(limit.failure());
      else this.push(chunk);
    });
    socket.on('error', (error) => this.destroy(error));
    socket.on('close', () => this.destroy(Object.assign(new Error('The connection was cut'), { code: 'ECONNRESET' })));
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  override emit(event: string | symbol, ...details: unknown[]): boolean {
    try {
      return super.emit(event, ...details);
    } catch (error) {
      this.destroy(error as Error);
      return true;
    }
  }

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    this.socket.write(chunk, done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.destroy();
    done(error);
  }
}
