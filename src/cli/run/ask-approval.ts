import { UserError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { loadPendingApprovals, loadRequest } from '../../features/approvals/approvals.js';
import { decideApproval } from '../../features/approvals/decide.js';
import type { RequestContext } from '../../features/context.js';
import { print } from '../terminal.js';
import type { Prompt } from './prompt.js';

type Ask = (question: string) => Promise<string>;

/** Decides the run's oldest open approval. The answer may close the others, so they are left until it waits again. */
export async function askApproval(ctx: RequestContext, runId: string, prompt: Prompt): Promise<void> {
  const [approval] = await loadPendingApprovals(ctx, runId);
  if (!approval) return;
  const { title, instructions, context, form } = await loadRequest(ctx, approval);
  print(process.stderr, '', title, ...(instructions ? [instructions] : []), JSON.stringify(context, null, 2));

  const ask: Ask = async (question) => (await prompt.ask(question)) ?? unanswered(approval.nodeId);
  const verdict = await askVerdict(ask);
  const decide = (data: Json) => decideApproval(ctx, { approvalId: approval.id, ...verdict, data });
  await (form !== null && verdict.approved ? askForm(ask, form, decide) : decide({}));
}

async function askForm(ask: Ask, form: Json, decide: (data: Json) => Promise<unknown>): Promise<unknown> {
  print(process.stderr, `The form: ${JSON.stringify(form, null, 2)}`);
  for (;;) {
    const line = await ask('Its values, as one line of JSON: ');
    try {
      return await decide(JSON.parse(line || '{}') as Json);
    } catch (error) {
      const mendable = error instanceof SyntaxError || (error instanceof UserError && error.code === 'INPUT_INVALID');
      if (!mendable) throw error;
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
