import fc from 'fast-check';

const nested = (levels: number) => JSON.parse(`${'{"a":['.repeat(levels / 2)}${']}'.repeat(levels / 2)}`);

const ODD_TEXTS = ['', ' ', '__proto__', 'constructor', 'toString', 'sys', 'a/b~c', 'a\0b', '\ud800', '名', "'", '0'];
const ODD_SOURCES = [
  '$',
  '$..*',
  '$.[',
  '{{',
  '{{ a | b }}',
  '{% for a in a %}',
  '{{#a.b#}}',
  '{{ a }}{# b',
  '$.sys.now',
];
const ODD_SCALARS = [null, true, false, 0, -1, 1.5, 1e21, 2 ** 31];
const ODD_SHAPES = [[], {}, [null], [[]], [{}], { $expr: '1 +' }, { $ref: '#' }];
const ODD_VALUES = [
  ...ODD_TEXTS,
  ...ODD_SOURCES,
  ...ODD_SCALARS,
  ...ODD_SHAPES,
  JSON.parse('{"__proto__":{"polluted":true},"toString":1,"valueOf":1}'),
  nested(60),
  'a '.repeat(2500),
  '('.repeat(3000),
];

/** Every member and item of a document, each with what holds it. */
function placesIn(holder) {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.entries(holder).flatMap(([key, value]) => [{ holder, key, value }, ...placesIn(value)]);
}

/** Assigning would set the prototype where the key is `__proto__`. */
function put(holder, key: string, value: unknown) {
  const copy = JSON.parse(JSON.stringify(value));
  Object.defineProperty(holder, key, { value: copy, enumerable: true, writable: true, configurable: true });
}

const pick = (list, choice: number) => list[choice % list.length];
const kindOf = (value: unknown) => (Array.isArray(value) ? 'list' : typeof value);

/** Each changes one place. `own` has the places of the document, and `all` those of every sample. */
const CHANGES = {
  oddValue: ({ holder, key }, choice) => put(holder, key, pick(ODD_VALUES, choice)),
  remove: ({ holder, key }) => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]),
  repeat: ({ holder, key, value }, choice) =>
    put(holder, Array.isArray(holder) ? String(holder.length) : pick([...ODD_TEXTS, `${key}s`], choice), value),
  /** Gives edges that dangle or go back, ids that repeat, and reads of the wrong field. */
  sameKind({ holder, key, value }, choice, own) {
    const alike = own.filter((other) => kindOf(other.value) === kindOf(value));
    put(holder, key, pick(alike, choice).value);
  },
  sameKeyHere: ({ holder, key }, choice, own) => put(holder, key, pick(withKey(own, key), choice).value),
  sameKeyElsewhere({ holder, key }, choice, own, all) {
    put(holder, key, pick([...withKey(own, key), ...withKey(all, key)], choice).value);
  },
  /** Makes a node lead to one more, which gives forks, joins, and second ways into and out of cycles. */
  addEdge(_, choice, own) {
    const [edges, ids] = [withKey(own, 'next'), withKey(own, 'id')];
    if (edges.length === 0 || ids.length === 0) return;
    const { holder, value } = pick(edges, choice);
    put(holder, 'next', [value, pick(ids, choice >> 8).value].flat());
  },
  /** Adds a key that objects like this one have. */
  borrowKey({ holder, key }, choice, _, all) {
    const donor = pick(withKey(all, key), choice)?.holder;
    if (!donor || Array.isArray(holder)) return;
    const [name, value] = pick(Object.entries(donor), choice >> 8);
    put(holder, name, value);
  },
  /** Renames an id or a field wherever it occurs, so the document stays sound. */
  rename({ value }, choice, own) {
    const name = pick(ODD_TEXTS, choice);
    for (const place of own) {
      if (place.value === value) put(place.holder, place.key, name);
      if (place.key !== value || Array.isArray(place.holder)) continue;
      put(place.holder, name, place.value);
      delete place.holder[place.key];
    }
  },
  splice({ holder, key, value }, choice) {
    if (typeof value !== 'string') return;
    const at = (choice >> 8) % (value.length + 1);
    put(
      holder,
      key,
      value.slice(0, at) + pick([...ODD_TEXTS, ...ODD_SOURCES], choice) + value.slice(at + (choice % 4)),
    );
  },
};

const withKey = (places, key: string) => places.filter((place) => place.key === key);

/** One of the samples with a few changes, which mostly leave enough of it sound to get past the first check. */
export function damaged(samples: object[]) {
  const all = samples.flatMap(placesIn);
  const evenly = fc.noBias(fc.nat());
  const change = fc.record({ kind: fc.constantFrom(...Object.values(CHANGES)), where: evenly, choice: evenly });
  return fc.tuple(evenly, fc.array(change, { minLength: 1, maxLength: 3 })).map(([which, changes]) => {
    const document = JSON.parse(JSON.stringify(pick(samples, which)));
    for (const { kind, where, choice } of changes) {
      const own = placesIn(document);
      if (own.length > 0) kind(pick(own, where), choice, own, all);
    }
    return document;
  });
}

/** The same cases in each run, unless `WEFT_TEST_SEED` asks for others. `WEFT_TEST_SCALE` multiplies their number. */
export function cases(count: number) {
  const { WEFT_TEST_SEED = '', WEFT_TEST_SCALE = '1' } = process.env;
  return { seed: fc.hash(WEFT_TEST_SEED), numRuns: count * Number(WEFT_TEST_SCALE) };
}

/** The words of the engine's own errors. In a diagnostic they show an exception that was caught and passed off as one. */
export const INTERNAL_ERROR =
  /Cannot (read|set|convert|destructure|use 'in')|(?<!which )is not (a function|iterable)|call stack|Invalid (array|string) length|that checks this failed/;
