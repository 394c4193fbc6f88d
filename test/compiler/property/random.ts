import { createHash } from 'node:crypto';

/** The same seed always gives the same choices. */
export function createRandom(seed: string) {
  let state = createHash('sha256').update(seed).digest().readUInt32LE();
  const fraction = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (probability) => fraction() < probability,
    pick: (list) => list[between(0, list.length - 1)],
    shuffle: (list) =>
      list
        .map((item) => [fraction(), item])
        .toSorted((a, b) => a[0] - b[0])
        .map(([, item]) => item),
  };
}
