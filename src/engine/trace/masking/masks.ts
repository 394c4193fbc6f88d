import { LRUCache } from 'lru-cache';
import { required } from '../../../base/required.js';
import type { Run, Transaction } from '../../../db/database.js';
import type { LoadedProgram, Programs } from '../../programs.js';
import { type FamilyCovers, coverFamily } from './family-covers.js';
import { KnownValues } from './known-values.js';
import { type LateLink, hasCallees, selectLateLinks } from './late-links.js';
import { type Family, learnValues } from './learn-values.js';
import { type RunMask, createRunMask } from './run-mask.js';

const CACHED_RUNS = 50_000;
const CACHED_FAMILIES = 1000;
const CACHED_PIECES = 2_000_000;

const columns = { id: true, rootId: true, programId: true, lastEvent: true } as const;
type RunMark = Pick<Run, keyof typeof columns>;

/** What is sensitive in the runs of a program, and whether a callee's run can add to that. */
interface Outlook {
  covers: FamilyCovers | undefined;
  open: boolean;
}

/**
 * Gives the mask of each run that has sensitive values, with a fixed number of queries. It remembers what it has read,
 * so following a run reads each value once. Run ids come from rows that the tenant could read, so all share one cache.
 */
export class Masks {
  readonly #outlooks = new WeakMap<LoadedProgram, Outlook>();
  readonly #lateOutlooks = new LRUCache<string, Outlook>({ max: CACHED_FAMILIES });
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
    const { families, open } = await this.#familiesOf(tx, roots);
    const familyOf = ({ id, rootId }: RunMark) => families.get(rootId ?? id);

    const behind = new Set<Family>();
    for (const run of [...runs, ...roots]) {
      const family = familyOf(run);
      if (!family && !open.has(run.rootId ?? run.id)) this.#plain.set(run.id, true);
      if (family && (family.read.get(run.id)?.lastEvent ?? -1) < run.lastEvent) behind.add(family);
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

  /** Whether the run has a mask, or may get one. It reads none of its values. */
  async apply(tx: Transaction, run: RunMark): Promise<boolean> {
    const roots = run.rootId === null ? [run] : await this.#find(tx, [run.rootId]);
    const { families, open } = await this.#familiesOf(tx, roots);
    const applies = families.size > 0 || open.size > 0;
    if (!applies) this.#plain.set(run.id, true);
    return applies;
  }

  /** Whether the run is known to have nothing to mask. */
  isPlain(runId: string): boolean {
    return this.#plain.has(runId);
  }

  async #find(tx: Transaction, ids: readonly string[]): Promise<RunMark[]> {
    const open = [...new Set(ids)].filter((id) => !this.#plain.get(id));
    return open.length > 0 ? tx.run.findMany({ where: { id: { in: open } }, select: columns }) : [];
  }

  /** `open` has the roots whose family may yet run a program that is not known now. */
  async #familiesOf(tx: Transaction, roots: RunMark[]): Promise<{ families: Map<string, Family>; open: Set<string> }> {
    const linked = await this.#loadWithChildren(tx, roots);
    const calling = roots.filter(({ programId }) => this.#outlookOf(programId, linked).open);
    const open = new Set(calling.map(({ id }) => id));
    const late = await selectLateLinks(tx, [...open]);
    const programs = new Map([...linked, ...(await this.#loadWithChildren(tx, late))]);

    const families = new Map<string, Family>();
    for (const { id, programId } of roots) {
      const links = late.filter(({ rootId }) => rootId === id);
      const { covers } =
        links.length > 0 ? this.#withLinks(programId, links, programs) : this.#outlookOf(programId, linked);
      const cached = this.#families.get(id);
      if (cached && (!open.has(id) || cached.covers === covers)) families.set(id, cached);
      else if (covers) families.set(id, { rootId: id, covers, known: new KnownValues(), read: new Map() });
    }
    return { families, open };
  }

  #outlookOf(programId: string, programs: Map<string, LoadedProgram>): Outlook {
    const program = required(programs.get(programId));
    let outlook = this.#outlooks.get(program);
    if (!outlook) {
      const reached = reachedFrom([programId], programs);
      outlook = { covers: coverFamily(reached, []), open: [...reached.values()].some(hasCallees) };
      this.#outlooks.set(program, outlook);
    }
    return outlook;
  }

  #withLinks(programId: string, links: LateLink[], programs: Map<string, LoadedProgram>): Outlook {
    const key = JSON.stringify([programId, links.map(({ rootId, ...link }) => link)]);
    let outlook = this.#lateOutlooks.get(key);
    if (!outlook) {
      const reached = reachedFrom([programId, ...links.map((link) => link.programId)], programs);
      outlook = { covers: coverFamily(reached, links), open: true };
      this.#lateOutlooks.set(key, outlook);
    }
    return outlook;
  }

  /** At most one query for each level of children. */
  async #loadWithChildren(tx: Transaction, of: { programId: string }[]): Promise<Map<string, LoadedProgram>> {
    const ids = of.map(({ programId }) => programId);
    const programs = await this.programs.loadAll(tx, ids);
    const children = [...programs.values()].flatMap((program) => program.children);
    return children.length > 0 ? new Map([...programs, ...(await this.#loadWithChildren(tx, children))]) : programs;
  }
}

function reachedFrom(ids: string[], programs: Map<string, LoadedProgram>): Map<string, LoadedProgram> {
  const reached = new Map(ids.map((id) => [id, required(programs.get(id))]));
  for (const { children } of reached.values()) {
    for (const { programId } of children) reached.set(programId, required(programs.get(programId)));
  }
  return reached;
}
