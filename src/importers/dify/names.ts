const LONGEST_SLUG = 40;
const LONGEST_LABEL = 128;

/** Words of any script joined by underscores, which paths and templates can name without brackets. */
export function slugOf(title: string, fallback: string): string {
  const words =
    title
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const slug = Array.from(words.join('_')).slice(0, LONGEST_SLUG).join('').replace(/_$/, '');
  return /^\p{L}/u.test(slug) ? slug : [fallback, slug].filter(Boolean).join('_');
}

/** One line that can be stored as a name, and registered as a capability's. */
export function labelOf(title: string): string {
  const line = title.toWellFormed().replace(/[\s\p{Cc}]+/gu, ' ');
  return Array.from(line.trim()).slice(0, LONGEST_LABEL).join('').trim();
}

export type Claim = (wanted: string) => string;

/** Gives each name once, and numbers those that are wanted again. */
export function createNamer(reserved: Iterable<string> = []): Claim {
  const taken = new Set(reserved);
  const lastNumbers = new Map<string, number>();
  return (wanted) => {
    let name = wanted;
    let number = lastNumbers.get(wanted) ?? 1;
    while (taken.has(name)) name = `${wanted}_${++number}`;
    lastNumbers.set(wanted, number);
    taken.add(name);
    return name;
  };
}
