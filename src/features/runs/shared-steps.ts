import type { Step, Transaction } from '../../db/database.js';
import type { Engine } from '../../engine/engine.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';

/** Steps whose values are read together. Few, since one value may be megabytes. */
const GROUP_SIZE = 25;

const groups = new WeakMap<Step, Step[]>();

/** Marks rows that go to many subscribers. What is loaded for them is loaded once, and lives as long as they do. */
export function shareSteps(steps: Step[]): void {
  for (let first = 0; first < steps.length; first += GROUP_SIZE) {
    const group = steps.slice(first, first + GROUP_SIZE);
    for (const step of group) groups.set(step, group);
  }
}

/** A loader of what belongs to a step. `fetch` is not told who asks, so its answer can go to all who hold the row. */
export function defineStepLoader<Value>(
  fetch: (tx: Transaction, engine: Engine, steps: Step[]) => Promise<Value[]>,
): (ctx: RequestContext, step: Step) => Promise<Value> {
  const loadAlone = defineLoader(({ engine }, tx, steps: Step[]) => fetch(tx, engine, steps));
  const reads = new WeakMap<Step[], Promise<Value[] | undefined>>();

  return async (ctx, step) => {
    const group = groups.get(step);
    if (!group) return loadAlone(ctx, step);
    // A read may fail for its caller's own reason, such as having left, so after a failure each reads for itself.
    const read = reads.get(group) ?? ctx.transaction((tx) => fetch(tx, ctx.engine, group)).catch(() => undefined);
    reads.set(group, read);
    const values = await read;
    return values ? (values[group.indexOf(step)] as Value) : loadAlone(ctx, step);
  };
}
