import { UserError } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { PlannedNode, Program } from '../../compiler/program.js';
import { subgraphNode } from '../../nodes/subgraph.js';
import { acceptMocks } from '../mocks.js';
import type { Script } from '../rehearsal/rehearsal.js';
import type { Mock, Mocks } from './case.js';
import { type CaseFailure, MOST_FAILURES, nameOfNode } from './failure.js';

export function runsChild({ spec }: PlannedNode): boolean {
  return spec.type === subgraphNode.type;
}

/** Whether a rehearsal asks for its result. It does not for a timer, a loop or a step that only computes. */
export function isAsked({ spec }: PlannedNode): boolean {
  return spec.effect === 'wait' ? spec.result !== undefined : spec.effect !== 'none' && spec.effect !== 'passes';
}

/** The results of the mocked nodes that a rehearsal would not ask about. */
export function fixedResults({ nodes }: Program, mocks: Mocks): JsonObject {
  return Object.fromEntries(
    Object.entries(mocks).flatMap(([id, mock]) =>
      isAsked(required(nodes.get(id))) ? [] : [[id, [mock].flat()[0]?.returns ?? null]],
    ),
  );
}

/** A mock that could never apply would leave its author believing that it had. */
export async function checkMocks<Runnable extends Program>(
  program: Runnable,
  mocks: Mocks,
  loadChild: Script<Runnable>['loadChild'],
  path: { nodeId: string }[] = [],
  failures: CaseFailure[] = [],
): Promise<CaseFailure[]> {
  for (const [nodeId, given] of Object.entries(mocks)) {
    if (failures.length >= MOST_FAILURES) break;
    const items = [given].flat();
    const message = findMistake(program, nodeId, items, path);
    if (message) {
      const [parent] = path.slice(-1);
      const where = parent ? `In the child of ${nameOfNode(parent.nodeId, path.slice(0, -1))}: ` : '';
      failures.push({ code: 'CASE_INVALID', message: where + message, nodeId: path[0]?.nodeId ?? nodeId });
      continue;
    }
    for (const inner of items.flatMap(({ child }) => (child ? [child] : []))) {
      const child = await loadChild?.(program, required(program.nodes.get(nodeId)));
      if (child) await checkMocks(child, inner, loadChild, [...path, { nodeId }], failures);
    }
  }
  return failures;
}

function findMistake(program: Program, id: string, items: Mock[], path: unknown[]): string | undefined {
  const misfit = (result: Json) => {
    try {
      return void acceptMocks(program, { [id]: result });
    } catch (error) {
      if (error instanceof UserError) return error.message;
      throw error;
    }
  };
  const results = items.flatMap(({ returns }) => (returns === undefined ? [] : [returns]));
  for (const result of [{}, ...results]) {
    const mistake = misfit(result);
    if (mistake) return mistake;
  }

  const node = required(program.nodes.get(id));
  if (items.some(({ decides }) => decides) && (node.spec.effect !== 'wait' || misfit({ approved: true }))) {
    return `"${id}" is no approval, so its mock cannot have \`decides\`.`;
  }
  if (items.some(({ child }) => child) && !runsChild(node)) {
    return `"${id}" is no \`subgraph\`, so its mock cannot have \`child\`.`;
  }
  if (isAsked(node)) return findStrayPlace(node, items);
  if (path.length > 0) return `"${id}" calls nothing, and in a child such a node cannot be mocked.`;
  const isFixed = items.length === 1 && results.length === 1 && Object.keys(required(items[0])).length === 1;
  return isFixed ? undefined : `"${id}" calls nothing, so its mock can only be one \`returns\`.`;
}

function findStrayPlace({ id, graph }: PlannedNode, items: Mock[]): string | undefined {
  let loops = 0;
  for (let { outer } = graph; outer; outer = outer.outer) loops++;
  if (items.every(({ iteration }) => !iteration || iteration.length === loops)) return undefined;
  return `The \`iteration\` of a mock of "${id}" needs one index for each loop around the node, which makes ${loops}.`;
}
