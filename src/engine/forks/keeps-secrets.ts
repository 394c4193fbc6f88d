import { UserError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';
import type { LoadedProgram, Programs } from '../programs.js';
import { type Cover, coverOfField, union } from '../trace/masking/cover.js';
import { coverFamily } from '../trace/masking/family-covers.js';

/** A fork's trace is masked by its own IR, so a draft may be given a run's values only if it hides all that the run did. */
export async function requireKeepsSecrets(tx: Transaction, programs: Programs, ranId: string, draftId: string) {
  const [ran, draft] = [await loadReached(tx, programs, ranId), await loadReached(tx, programs, draftId)];
  const [before, now] = [coverFamily(ran, []), coverFamily(draft, [])];
  if (!before) return;
  const hides = (cover: Cover | undefined, hidden: Cover | undefined) => union(cover, hidden) === cover;
  const refuse = (what: string) => {
    const message = `The draft would show ${what}, which the run hides as sensitive. Mark it so again, or start a new run.`;
    return new UserError('INPUT_INVALID', message, 'draft');
  };

  const pairs = [...ran].flatMap(([id, old]) =>
    [...draft]
      .filter(([other, { workflow }]) => (id === ranId ? other === draftId : workflow.id === old.workflow.id))
      .map(([, program]) => [old, program] as const),
  );
  for (const [old, program] of pairs) {
    for (const [name, field] of old.workflow.graph.fields) {
      const kept = program.workflow.graph.fields.get(name);
      if (kept && !hides(coverOfField(kept), coverOfField(field))) throw refuse(`the field \`${name}\``);
    }
    for (const [id, node] of old.nodes) {
      const kept = program.nodes.get(id);
      if (!kept || !before.origins.has(node)) continue;
      if (!now?.origins.has(kept) || !hides(now.origins.get(kept), before.origins.get(node))) {
        throw refuse(`what "${id}" gave`);
      }
    }
  }
}

async function loadReached(tx: Transaction, programs: Programs, id: string): Promise<Map<string, LoadedProgram>> {
  const reached = new Map([[id, await programs.load(tx, id)]]);
  for (const { children } of reached.values()) {
    for (const { programId } of children) reached.set(programId, await programs.load(tx, programId));
  }
  return reached;
}
