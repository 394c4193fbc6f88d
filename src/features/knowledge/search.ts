import { StepError, UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Json } from '../../base/json.js';
import { withinTime } from '../../base/within-time.js';
import { OPERATOR, knowledgeBaseKind } from '../../capabilities/knowledge/base.js';
import { findRequestProblem } from '../../capabilities/knowledge/search/search.js';
import { DEFAULT_TOP_K, type Hit, type SearchRequest } from '../../nodes/ports/knowledge.js';
import { type Trial, tryCapability } from '../capabilities/try-capability.js';
import type { RequestContext } from '../context.js';
import { selectBase } from './bases.js';

const TIMEOUT_MS = 30_000;

interface SearchInput {
  knowledgeBaseId: string;
  query: string;
  topK?: number | null;
  filter?: Json;
}

export async function searchKnowledge(ctx: RequestContext, input: SearchInput): Promise<Hit[] | null> {
  const row = await selectBase(ctx, input.knowledgeBaseId);
  if (!row) return null;
  const request = acceptRequest(ctx, input);
  const { knowledge } = ctx.capabilities.portsFor(ctx.actor.tenantId ?? OPERATOR, { pinned: row });
  try {
    return await withinTime(TIMEOUT_MS, (signal) =>
      knowledge.search(row.name, request, { signal, idempotencyKey: newId('search'), onUsage() {} }),
    );
  } catch (error) {
    throw error instanceof StepError ? new UserError(error.code, error.message) : error;
  }
}

export async function tryKnowledgeBase(ctx: RequestContext, input: SearchInput): Promise<Trial> {
  return tryCapability(ctx, knowledgeBaseKind, input.knowledgeBaseId, async ({ knowledge }, name, options) => ({
    documents: await knowledge.search(name, acceptRequest(ctx, input), { ...options, onUsage() {} }),
  }));
}

function acceptRequest({ limits }: RequestContext, { query, topK, filter = null }: SearchInput): SearchRequest {
  const request = { query, topK: topK ?? DEFAULT_TOP_K, filter };
  const problem = findRequestProblem(request, limits);
  if (problem) throw new UserError(problem.code, problem.message, problem.key);
  return request;
}
