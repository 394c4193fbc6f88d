import { LRUCache } from 'lru-cache';
import { required } from '../../../base/required.js';
import type { Run, Transaction } from '../../../db/database.js';
import type { LoadedProgram, Programs } from '../../programs.js';
import { type FamilyCovers, coverFamily } from './family-covers.js';
import { KnownValues } from './known-values.js';
import { type Family, learnValues } from './learn-values.js';
import { type RunMask, createRunMask } from './run-mask.js';

const CACHED_RUNS = 50_000;
const CACHED_FAMILIES = 1000;
const CACHED_PIECES = 2_000_000;

const columns = { id: true, rootId: true, programId: true, lastEvent: true } as const;
type RunMark = Pick<Run, keyof typeof columns>;

/**
 * Gives the mask of each run that has sensitive values, with a fixed number of queries. It remembers what it has read,
 * so following a run reads each value once. Run ids come from rows that the tenant could read, so all share one cache.
 */
export class Masks {
  readonly #covers = new WeakMap<LoadedProgram, { covers: FamilyCovers | undefined }>();
  /** The runs that have nothing to mask. */
  readonly #plain = new LRUCache<string, true>({ max: CACHED_RUNS });
  readonly #families = new LRUCache<string, Family>({ max: CACHED_FAMILIES, maxSize: CACHED_PIECES });

  constructor(private readonly programs: Programs) {}

  /** Call it after reading what is to be masked, so that it knows every value in there. */
  async ofRunIds(tx: Transaction, ids: readonly string[]): Promise<Map<string, RunMask>> {
    return this.ofRuns(tx, await this.#find(tx, ids));
  }

  async ofRuns(tx: Transaction, runs: readonly RunMark[]): Promise<Map<string, RunMask>> {
    const rootIds = runs.flatMap(({ rootId }) => rootId ?? []);
    const roots = [...runs.filter(({ rootId }) => rootId === null), ...(await this.#find(tx, rootIds))];
    const families = await this.#familiesOf(tx, roots);
    const familyOf = ({ id, rootId }: RunMark) => families.get(rootId ?? id);

    const behind = new Set<Family>();
    for (const run of [...runs, ...roots]) {
      const family = familyOf(run);
      if (!family) this.#plain.set(run.id, true);
      else if ((family.read.get(run.id)?.lastEvent ?? -1) < run.lastEvent) behind.add(family);
    }
    if (behind.size > 0) await learnValues(tx, [...behind]);
    for (const family of behind) {
      // A copy, since the cache does not weigh again what it already holds.
      this.#families.set(family.rootId, { ...family }, { size: 1 + family.known.size + family.read.size });
    }

    return new Map(
      runs.flatMap((run) => {
        const family = familyOf(run);
        return family ? [[run.id, createRunMask(family, run.programId)] as const] : [];
      }),
    );
  }

  /** Whether the run has a mask. It reads none of its values. */
  async apply(tx: Transaction, run: RunMark): Promise<boolean> {
    const roots = run.rootId === null ? [run] : await this.#find(tx, [run.rootId]);
    const families = await this.#familiesOf(tx, roots);
    if (families.size === 0) this.#plain.set(run.id, true);
    return families.size > 0;
  }

  async #find(tx: Transaction, ids: readonly string[]): Promise<RunMark[]> {
    const open = [...new Set(ids)].filter((id) => !this.#plain.get(id));
    return open.length > 0 ? tx.run.findMany({ where: { id: { in: open } }, select: columns }) : [];
  }

  async #familiesOf(tx: Transaction, roots: RunMark[]): Promise<Map<string, Family>> {
    const programs = await this.#loadWithChildren(
      tx,
      roots.map(({ programId }) => programId),
    );
    return new Map(
      roots.flatMap(({ id, programId }) => {
        const program = required(programs.get(programId));
        const { covers } = this.#covers.get(program) ?? { covers: coverFamily(reachedFrom(programId, programs)) };
        this.#covers.set(program, { covers });
        if (!covers) return [];
        return [
          [id, this.#families.get(id) ?? { rootId: id, covers, known: new KnownValues(), read: new Map() }] as const,
        ];
      }),
    );
  }

  /** At most one query for each level of children. */
  async #loadWithChildren(tx: Transaction, ids: string[]): Promise<Map<string, LoadedProgram>> {
    const programs = await this.programs.loadAll(tx, ids);
    const children = [...programs.values()].flatMap((program) => program.children.map(({ programId }) => programId));
    return children.length > 0 ? new Map([...programs, ...(await this.#loadWithChildren(tx, children))]) : programs;
  }
}

function reachedFrom(id: string, programs: Map<string, LoadedProgram>): Map<string, LoadedProgram> {
  const reached = new Map([[id, required(programs.get(id))]]);
  for (const { children } of reached.values()) {
    for (const { programId } of children) reached.set(programId, required(programs.get(programId)));
  }
  return reached;
}
