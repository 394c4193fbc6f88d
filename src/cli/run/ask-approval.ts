import { authenticate } from '../../access/credentials.js';
import { UserError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { readInput } from '../../base/read-input.js';
import { required } from '../../base/required.js';
import { type Approval, loadPendingApprovals } from '../../features/approvals/approvals.js';
import { loadRequest } from '../../features/approvals/contents.js';
import { decideApproval } from '../../features/approvals/decide.js';
import { reassignApproval } from '../../features/approvals/reassign.js';
import { type RequestContext, createContext } from '../../features/context.js';
import { createApiKey } from '../../features/keys/keys.js';
import { print } from '../terminal.js';
import type { Prompt } from './prompt.js';

type Ask = (question: string) => Promise<string>;

/** Decides the run's oldest open approval. The answer may close the others, so they are left until it waits again. */
export async function askApproval(ctx: RequestContext, runId: string, prompt: Prompt): Promise<void> {
  const [approval] = await loadPendingApprovals(ctx, runId);
  if (!approval) return;
  const ask: Ask = async (question) => (await prompt.ask(question)) ?? unanswered(approval.nodeId);
  try {
    await askReviewers(ask, approval, await assignReviewers(ctx, approval));
  } catch (error) {
    if (!(error instanceof UserError && error.code === 'APPROVAL_CLOSED')) throw error;
    print(process.stderr, error.message);
  }
}

/** The assignees do not exist in a throwaway database, so the terminal speaks for as many as the quorum needs. */
async function assignReviewers(ctx: RequestContext, { id, quorum }: Approval): Promise<RequestContext[]> {
  const reviewers: RequestContext[] = [];
  while (reviewers.length < quorum) {
    const { secret } = await createApiKey(ctx, { name: `Reviewer ${reviewers.length + 1}`, role: 'configurator' });
    reviewers.push(createContext(ctx, await authenticate(ctx, `Bearer ${secret}`)));
  }
  await reassignApproval(ctx, { approvalId: id, users: reviewers.map(({ actor }) => actor.id) });
  return reviewers;
}

async function askReviewers(ask: Ask, approval: Approval, reviewers: RequestContext[]): Promise<void> {
  const { title, instructions, context, form } = await loadRequest(required(reviewers[0]), approval);
  const shown = Object.keys(context ?? {}).length > 0 ? [JSON.stringify(context, null, 2)] : [];
  print(process.stderr, '', title, ...(instructions ? [instructions] : []), ...shown);

  for (const [index, reviewer] of reviewers.entries()) {
    if (reviewers.length > 1) print(process.stderr, `Reviewer ${index + 1} of ${reviewers.length}`);
    const verdict = await askVerdict(ask);
    const decide = (data: Json) => decideApproval(reviewer, { approvalId: approval.id, ...verdict, data });
    await (form !== null && verdict.approved ? askForm(ask, form, reviewer.limits, decide) : decide({}));
    if (!verdict.approved) return;
  }
}

async function askForm(
  ask: Ask,
  form: Json,
  limits: Limits,
  decide: (data: Json) => Promise<unknown>,
): Promise<unknown> {
  print(process.stderr, `The form: ${JSON.stringify(form, null, 2)}`);
  for (;;) {
    const line = await ask('Its values, as one line of JSON: ');
    try {
      return await decide(readInput(line || '{}', 'That', limits));
    } catch (error) {
      if (!(error instanceof UserError && error.code === 'INPUT_INVALID')) throw error;
      print(process.stderr, error.message);
    }
  }
}

async function askVerdict(ask: Ask) {
  for (;;) {
    const line = await ask('Approve? Type y or n, and after it any comment: ');
    const [, word, comment] = /^(y|yes|n|no)(?:\s+(.*))?$/i.exec(line.trim()) ?? [];
    if (word) return { approved: /^y/i.test(word), comment };
  }
}

function unanswered(nodeId: string): never {
  throw new UserError(
    'APPROVAL_UNANSWERED',
    `Step "${nodeId}" waits for an approval, but standard input has ended. Pipe in an answer, or mock the node.`,
  );
}
