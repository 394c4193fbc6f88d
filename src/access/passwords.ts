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
const MOST_WAITING = 64;

function derive(password: string, salt: Buffer, cost: Cost): Promise<Buffer> {
  if (hashing.size >= MOST_WAITING) {
    throw new UserError('RATE_LIMITED', 'Too many passwords are being checked. Try again in a few seconds.');
  }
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

export function requirePassword(password: string, path: string): void {
  if (password.length >= SHORTEST && password.length <= LONGEST && password.isWellFormed()) return;
  throw new UserError(
    'INPUT_INVALID',
    `\`${path}\` needs ${SHORTEST} to ${LONGEST} characters of valid Unicode.`,
    path,
  );
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  const key = await derive(password, salt, COST);
  return ['scrypt', COST.N, COST.r, COST.p, salt.toString('base64url'), key.toString('base64url')].join('$');
}

/** Takes as long without a hash as with one, so the time tells nothing about who has a password. */
export async function verifyPassword(password: string, hash: string | null | undefined): Promise<boolean> {
  if (password.length > LONGEST) return false;
  const [, N = COST.N, r = COST.r, p = COST.p, salt = '', key] = hash?.split('$') ?? [];
  const derived = await derive(password, Buffer.from(salt, 'base64url'), { N: Number(N), r: Number(r), p: Number(p) });
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, 'base64url'));
}
