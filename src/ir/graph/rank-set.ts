/** A set of ranks. With one bit for each, a relation over 1,000 nodes takes a few milliseconds to work out. */
export class RankSet {
  private words: number[] = [];

  has(rank: number): boolean {
    return (this.word(rank >> 5) & (1 << rank)) !== 0;
  }

  isEmpty(): boolean {
    return this.words.every((word) => word === 0);
  }

  intersects(other: RankSet): boolean {
    return this.words.some((word, index) => (word & other.word(index)) !== 0);
  }

  isWithin(other: RankSet): boolean {
    return this.words.every((word, index) => (word & ~other.word(index)) === 0);
  }

  /** The lowest rank, or -1. */
  first(): number {
    const index = this.words.findIndex((word) => word !== 0);
    return index < 0 ? -1 : index * 32 + lowestBit(this.word(index));
  }

  /** In rising order. */
  toArray(): number[] {
    const ranks: number[] = [];
    for (let index = 0; index < this.words.length; index++) {
      for (let word = this.word(index); word !== 0; word &= word - 1) {
        ranks.push(index * 32 + lowestBit(word));
      }
    }
    return ranks;
  }

  and(other: RankSet): RankSet {
    return this.masked(other, 0);
  }

  without(other: RankSet): RankSet {
    return this.masked(other, ~0);
  }

  clone(): RankSet {
    const copy = new RankSet();
    copy.words = this.words.slice();
    return copy;
  }

  add(rank: number): this {
    while (this.words.length <= rank >> 5) this.words.push(0);
    this.words[rank >> 5] = this.word(rank >> 5) | (1 << rank);
    return this;
  }

  addAll(other: RankSet): this {
    if (this.words.length === 0) this.words = other.words.slice();
    else
      for (let index = 0; index < other.words.length; index++) this.words[index] = this.word(index) | other.word(index);
    return this;
  }

  private word(index: number): number {
    return index < this.words.length ? (this.words[index] ?? 0) : 0;
  }

  private masked(other: RankSet, flip: number): RankSet {
    const kept = this.clone();
    const { words } = kept;
    for (let index = 0; index < words.length; index++) words[index] = this.word(index) & (other.word(index) ^ flip);
    return kept;
  }
}

function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

export function rankSet(ranks: Iterable<number> = []): RankSet {
  const set = new RankSet();
  for (const rank of ranks) set.add(rank);
  return set;
}

export function unionOf(sets: Iterable<RankSet>): RankSet {
  const union = new RankSet();
  for (const set of sets) union.addAll(set);
  return union;
}

/** Undefined for no sets at all. */
export function intersectionOf(sets: Iterable<RankSet>): RankSet | undefined {
  let common: RankSet | undefined;
  for (const set of sets) common = common ? common.and(set) : set.clone();
  return common;
}

/** The seeds and whatever their neighbours lead to. The rank `barrier` is among them, but is not passed. */
export function spread(seeds: RankSet, neighboursOf: (rank: number) => RankSet | undefined, barrier: number): RankSet {
  const found = rankSet([barrier]);
  for (let fresh = seeds.without(found); !fresh.isEmpty();) {
    found.addAll(fresh);
    const neighbours = new RankSet();
    for (const rank of fresh.toArray()) neighbours.addAll(neighboursOf(rank) ?? neighbours);
    fresh = neighbours.without(found);
  }
  return found;
}
