import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import PQueue from 'p-queue';
import { UserError } from '../base/errors.js';

interface Cost {
  N: number;
  r: number;
  p: number;
}

/** 32 MB for each hash. A hash is stored with its cost, so raising this breaks no password. */
const COST: Cost = { N: 2 ** 15, r: 8, p: 3 };
const SHORTEST = 12;
const LONGEST = 1024;

/** Hashing leaves half of Node's four pool threads to files and DNS, however many callers send passwords. */
const hashing = new PQueue({ concurrency: 2 });
const TURNS = 64;
const TURNS_OF_NETWORK = 16;
const turns = new Set<{ network?: string }>();

/** Holds a place in the line for hashing, or refuses before `work` begins. No one address can take every place. */
export async function withHashingTurn<T>({ network }: { network?: string }, work: () => Promise<T>): Promise<T> {
  if (turns.size >= TURNS || [...turns].filter((turn) => turn.network === network).length >= TURNS_OF_NETWORK) {
    throw new UserError('RATE_LIMITED', 'Too many passwords are being checked. Try again in a few seconds.');
  }
  const turn = { network };
  turns.add(turn);
  try {
    return await work();
  } finally {
    turns.delete(turn);
  }
}

function derive(password: string, salt: Buffer, cost: Cost): Promise<Buffer> {
  // The same password may be typed as different code points on another keyboard.
  const text = password.normalize('NFKC');
  const options = { ...cost, maxmem: 256 * cost.N * cost.r };
  return hashing.add(
    () =>
      new Promise<Buffer>((resolve, reject) =>
        scrypt(text, salt, 32, options, (error, key) => (error ? reject(error) : resolve(key))),
      ),
  );
}

export function isTooLong(password: string): boolean {
  return password.length > LONGEST;
}

export function requirePassword(password: string, path: string): void {
  if (password.length >= SHORTEST && !isTooLong(password) && password.isWellFormed()) return;
  throw new UserError(
    'INPUT_INVALID',
    `\`${path}\` needs ${SHORTEST} to ${LONGEST} characters of valid Unicode.`,
    path,
  );
}

export async function hashPassword(caller: { network?: string }, password: string): Promise<string> {
  const salt = randomBytes(16);
  const key = await withHashingTurn(caller, () => derive(password, salt, COST));
  return ['scrypt', COST.N, COST.r, COST.p, salt.toString('base64url'), key.toString('base64url')].join('$');
}

/** Call it within a turn. It takes as long without a hash, so the time tells nothing about who has a password. */
export async function verifyPassword(password: string, hash: string | null | undefined): Promise<boolean> {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = '', key] = hash?.split('$') ?? [];
  const derived = await derive(password, Buffer.from(salt, 'base64url'), { N: Number(N), r: Number(r), p: Number(p) });
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, 'base64url'));
}
