import { required } from '../../base/required.js';
import type { Transaction } from '../../db/database.js';
import type { ChildLink } from '../../engine/programs.js';
import type { Catalogue, Reference } from '../../ir/check.js';
import { jsonSchemaOf } from '../../ir/input.js';
import { outputFields } from '../../ir/output-fields.js';
import { inputFields } from '../../ir/parse.js';
import { isName } from '../arguments.js';
import type { RequestContext } from '../context.js';

/** The published workflows of a workspace that some IRs name, each at the version that it stands for now. */
export interface Children extends Catalogue {
  links: ChildLink[];
}

/** A reference without a version stands for the live one, unless `standsFor` has a number for its key. */
export async function findChildren(
  { engine }: RequestContext,
  tx: Transaction,
  workspaceId: string,
  references: Reference[],
  standsFor?: ReadonlyMap<string, string>,
): Promise<Children> {
  const wanted = references.filter(({ kind, version }) => kind === 'workflow' && isName(version ?? 'live'));
  if (wanted.length === 0) return { links: [], find: () => undefined, names: () => [] };

  const workflows = await tx.workflow.findMany({
    where: { workspaceId, liveVersionId: { not: null } },
    select: { id: true, key: true, liveVersionId: true },
  });
  const byKey = new Map(workflows.map((workflow) => [workflow.key, workflow]));
  const sought = wanted.flatMap(({ name, version = null }) => {
    const workflow = byKey.get(name);
    return workflow ? [{ ...workflow, version, number: version ?? standsFor?.get(name) ?? null }] : [];
  });
  const versions = await tx.version.findMany({
    where: {
      OR: sought.map(({ id, liveVersionId, number }) =>
        number === null ? { id: required(liveVersionId) } : { workflowId: id, number },
      ),
    },
  });
  const programs = await engine.programs.loadAll(
    tx,
    versions.map(({ programId }) => programId),
  );

  const links = sought.flatMap(({ id: workflowId, key, liveVersionId, version, number }): ChildLink[] => {
    const found = versions.find((row) =>
      number === null ? row.id === liveVersionId : row.workflowId === workflowId && row.number === number,
    );
    if (!found) return [];
    const { children } = required(programs.get(found.programId));
    const keys = [...new Set([key, ...children.flatMap((child) => child.keys)])];
    const depth = 1 + Math.max(0, ...children.map((child) => child.depth));
    return [{ key, version, workflowId, versionId: found.id, programId: found.programId, keys, depth }];
  });

  return {
    links,
    names: () => [...byKey.keys()],
    find(_, key, version) {
      const link = links.find((candidate) => candidate.key === key && candidate.version === (version ?? null));
      if (!link) return undefined;
      const { workflow } = required(programs.get(link.programId));
      const outputSchema = jsonSchemaOf(outputFields(workflow));
      return { inputSchema: jsonSchemaOf(inputFields(workflow)), outputSchema, runs: link };
    },
  };
}
