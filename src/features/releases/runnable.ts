import { UserError } from '../../base/errors.js';
import { lockNames } from '../../capabilities/registry/users.js';
import type { Transaction, Version } from '../../db/database.js';
import type { LoadedProgram } from '../../engine/programs.js';
import { type Catalogue, checkWorkflow } from '../../ir/check.js';
import { referenceOf } from '../../ir/checks/references.js';
import type { Diagnostic } from '../../ir/diagnostic.js';
import { listAll } from '../../ir/diff/change.js';
import { quote } from '../../ir/findings.js';
import { type Language, forStored } from '../../ir/node-spec.js';
import { allNodes } from '../../ir/parsing/outline.js';
import { parseDocument } from '../../ir/parsing/parse-document.js';
import type { RequestContext } from '../context.js';
import { selectOptIns } from '../tenants/settings.js';
import type { Workflow } from '../workflows/workflows.js';

const MOST_TOLD = 10;

interface Obstacle {
  isGone: boolean;
  sentence: string;
}

/**
 * Nothing protects what a version needs while it is not live, so all of that is checked again, for its children too.
 * The locks keep it so until the transaction ends: the workflow's own, which the caller holds, stops a child's deletion.
 */
export async function requireRunnable(
  ctx: RequestContext,
  tx: Transaction,
  { key }: Workflow,
  { number, programId }: Version,
): Promise<void> {
  const uses = await tx.programUse.findMany({ where: { programId }, select: { kind: true, name: true } });
  await lockNames(tx, uses, 'use');
  const capabilities = await ctx.capabilities.loadCatalogue(tx, uses);
  // A child's version never changes, so one that is still there still fits.
  const catalogue: Catalogue = {
    find: (kind, name) => (kind === 'workflow' ? {} : capabilities.find(kind, name)),
    names: () => [],
  };
  const optIns = await selectOptIns(ctx, tx);

  const obstacles: Obstacle[] = [];
  const family = new Map([[programId, key]]);
  for (const [id, owner] of family) {
    const program = await ctx.engine.programs.load(tx, id);
    obstacles.push(...findMisfits(program, owner, forStored(ctx.language), { catalogue, optIns }));
    for (const child of program.children) {
      const there = await tx.version.count({ where: { id: child.versionId, workflow: { deletedAt: null } } });
      if (there > 0) family.set(child.programId, child.key);
      else
        obstacles.push({
          isGone: true,
          sentence: `The workflow ${quote(child.key)}, which ${quote(owner)} runs, has been deleted.`,
        });
    }
  }
  if (obstacles.length === 0) return;

  const sentences = [...new Set(obstacles.map(({ sentence }) => sentence))];
  const told = [...sentences.slice(0, MOST_TOLD), ...(sentences.length > MOST_TOLD ? ['…'] : [])].join(' ');
  const code = obstacles.some(({ isGone }) => isGone) ? 'CAPABILITY_UNKNOWN' : 'VERSION_UNFIT';
  throw new UserError(code, `Version ${number} can no longer run. ${told}`, 'version');
}

function findMisfits(
  { ir, lacks }: LoadedProgram,
  owner: string,
  language: Language,
  surroundings: { catalogue: Catalogue; optIns: Record<string, boolean> },
): Obstacle[] {
  if (lacks.length > 0) return [{ isGone: true, sentence: `${quote(owner)} needs a plugin for ${listAll(lacks)}.` }];
  const errors = checkWorkflow(ir, language, surroundings).filter(({ severity }) => severity === 'ERROR');
  if (errors.length === 0) return [];

  // A check that a newer Weft has added is no reason to refuse a version that has been running.
  const keyOf = ({ code, path }: Diagnostic) => `${code} ${path}`;
  const inherent = new Set(checkWorkflow(ir, language).map(keyOf));
  const { outline } = parseDocument(ir, language);
  const nodes = new Map((outline ? allNodes(outline) : []).map((node) => [node.id, node]));
  const namedBy = (id: string) => {
    const node = nodes.get(id);
    return (node?.parts.flatMap((part) => referenceOf(node, part) ?? []) ?? []).map(
      ({ kind, name }) => `the ${kind} ${quote(name)}`,
    );
  };

  return errors
    .filter((error) => !inherent.has(keyOf(error)))
    .map(({ code, nodeId = '', message }) => {
      const isGone = code === 'CAPABILITY_UNKNOWN';
      const named = isGone ? '' : listAll(namedBy(nodeId));
      return {
        isGone,
        sentence: `At the node ${quote(nodeId)} of ${quote(owner)}${named && `, which uses ${named}`}: ${message}`,
      };
    });
}
