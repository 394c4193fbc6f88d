import { required } from '../../base/required.js';
import type { Run } from '../../db/database.js';
import type { LoadedProgram } from '../programs.js';
import type { Found } from '../recordings/read-family.js';
import type { Facts } from '../recordings/recording.js';
import { relationTo } from './downstream.js';

export interface Intent {
  /** The chosen step, after the steps whose children it is in. */
  path: { run: Run; number: number }[];
  edited: boolean;
  /** The trace hides values that it knows of only from the runs below, so those have to be there. */
  masked: boolean;
  reusesDecisions: boolean;
  /** Those of the runs on the path. */
  programs: ReadonlyMap<string, LoadedProgram>;
}

/** A row of `recordings`. The edited step has the edit for its outcome. */
export type Planned = { scope: number; facts: Facts; values?: Found['values'] | 'edit' };

interface Scope {
  programId: string;
  path: Intent['path'];
  /** The fork is to get past the failure that ended this run. */
  resumes: boolean;
  follows: boolean;
}

/** What a fork takes along: all but the steps that are downstream of the chosen one. Scope 0 is the run at the top. */
export function planFork(top: Found[], intent: Intent): Planned[] {
  const planned: Planned[] = [];
  let scopes = 0;

  function plan(steps: Found[], { programId, path, resumes, follows }: Scope): { scope: number; asks: boolean } {
    const scope = scopes++;
    const program = intent.programs.get(programId);
    const [target, ...further] = path;
    const chosen = target && required(steps.find(({ step }) => step?.number === target.number));
    const places = steps.map(({ facts }) => facts.place);
    const relationOf = chosen ? relationTo(chosen.facts.place, places, required(program)) : () => 'apart';
    let asks = false;

    for (const { facts: known, values, below } of steps) {
      const relation = relationOf(known.place);
      asks ||= known.asksPerson;
      if (relation === 'downstream' || (known.asksPerson && !intent.reusesDecisions && relation !== 'chosen')) continue;
      if (relation === 'chosen' && further.length === 0) {
        planned.push({ scope, ...chosenStep(known, intent.edited) });
        continue;
      }

      const facts: Facts = { ...known, follows: follows || relation === 'follows' };
      if (relation === 'chosen' || relation === 'around') {
        // The attempt that holds the chosen step may end otherwise this time.
        const attempts = chosen?.facts.place[known.place.length - 1]?.attempt ?? 1;
        Object.assign(facts, {
          role: 'around',
          endedAt: null,
          attempts,
          retried: known.retried.slice(0, attempts - 1),
        });
      } else if (resumes && known.fatal) Object.assign(facts, { role: 'failed', endedAt: null });
      if (below && known.child) {
        const inner = plan(below.steps, {
          programId: known.child.programId,
          path: relation === 'chosen' ? further : [],
          resumes: facts.role !== undefined,
          follows: facts.follows === true,
        });
        // Each decision is judged on its own. A child that was cut off would not end as it did.
        const enter = known.child.ranItsCourse && (intent.masked || inner.asks);
        facts.child = { ...known.child, scope: inner.scope, enter };
        asks ||= inner.asks;
      }
      planned.push({ scope, facts, values });
    }
    return { scope, asks };
  }

  plan(top, { programId: required(intent.path[0]).run.programId, path: intent.path, resumes: true, follows: false });
  return planned;
}

/** Whether the fork may do again what the original has done. `steps` are those of the first run on the path. */
export function repeatsWork(steps: Found[], { path, programs }: Pick<Intent, 'path' | 'programs'>): boolean {
  const [target, ...further] = path;
  if (!target) return false;
  const chosen = required(steps.find(({ step }) => step?.number === target.number));
  const places = steps.map(({ facts }) => facts.place);
  const relationOf = relationTo(chosen.facts.place, places, required(programs.get(target.run.programId)));
  return steps.some((found) => {
    if (found === chosen && further.length > 0)
      return repeatsWork(required(found.below).steps, { path: further, programs });
    return relationOf(found.facts.place) !== 'apart' && didWork(found);
  });
}

function didWork({ facts, values, below }: Found): boolean {
  return below ? below.steps.some(didWork) : facts.hasParts || (values !== undefined && facts.status === 'COMPLETED');
}

function chosenStep(known: Facts, edited: boolean): Omit<Planned, 'scope'> {
  const anew = { beganAt: null, endedAt: null, attempts: 1, retried: [], child: undefined };
  return { facts: { ...known, ...anew, role: 'chosen', edited }, values: edited ? 'edit' : undefined };
}
