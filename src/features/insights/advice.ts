/** Advice is given only on enough runs to rule out bad luck. docs/insights.md has each threshold. */
import { show } from '../../ir/values/wording.js';
import type { BranchInsight } from './branches.js';
import { SLOW_MS } from './count-steps.js';
import type { Evidence } from './evidence.js';
import type { Node } from './versions.js';

const LEAST_RUNS = 20;
const OFTEN = { runs: 5, rate: 0.1 };
const RARE = { amongRuns: 100, runsPerBranch: 20, times: 5, rate: 0.02 };
const SLOW_SHARE = 1 / 3;
const COSTLY = { usd: 1, share: 0.6 };

export interface Advice {
  kind: 'FAILING_NODE' | 'MISFIT_REPLIES' | 'RETRIED_NODE' | 'SLOW_NODE' | 'COSTLY_NODE' | 'RARE_BRANCH';
  nodeId: string;
  exit?: string;
  message: string;
  hint: string;
  evidence: { count: number; of: number; runs: number };
}

/** `period` ends a sentence, as in "in 30 days". */
export function advise(nodes: Evidence[], branches: BranchInsight[], period: string): Advice[] {
  const known = nodes.filter(({ count }) => count('runs') >= LEAST_RUNS);
  const failing = new Set(known.filter((each) => isOften(each, 'failed')).map(({ node }) => node.id));
  const found = [
    ...known.map((each) => failing.has(each.node.id) && !failsByAnother(each.node, failing) && failures(each, period)),
    ...[misfits, retries, slowness, cost].flatMap((rule) => known.map((each) => rule(each, period))),
  ];
  return [...found.filter((advice) => advice !== false), ...rareBranches(branches, period)];
}

function isOften({ count }: Evidence, what: 'failed' | 'retried' | 'misfit'): boolean {
  return count(`${what}Runs`) >= OFTEN.runs && count(`${what}Steps`) / count('steps') >= OFTEN.rate;
}

/** An `end` fails because the flow was led there, a loop with its body, and a wait with what it waits for. */
function failsByAnother({ spec, body, awaits }: Node, failing: Set<string>): boolean {
  const inside = body?.nodes.some(({ id }) => failing.has(id)) ?? false;
  return spec.flow === 'end' || inside || (awaits !== undefined && failing.has(awaits));
}

function about({ node, count }: Evidence, part: number, of = count('steps')) {
  return { nodeId: node.id, evidence: { count: part, of, runs: count('runs') } };
}

function failures(each: Evidence, period: string): Advice {
  const { node, count, commonestError } = each;
  const how = `${outOf(count('failedSteps'), count('steps'), 'steps')} ${period}`;
  return {
    ...about(each, count('failedSteps')),
    kind: 'FAILING_NODE',
    message: `"${node.id}" failed in ${how}, most often with ${commonestError}.`,
    hint: `Open a failed step to see why${node.exits.has('errorNext') ? '' : ', or add an `errorNext`'}.`,
  };
}

function misfits(each: Evidence, period: string): Advice | false {
  if (!isOften(each, 'misfit')) return false;
  const { node, count } = each;
  const how = `${outOf(count('misfitSteps'), count('steps'), 'steps')} ${period}`;
  return {
    ...about(each, count('misfitSteps')),
    kind: 'MISFIT_REPLIES',
    message: `The model of "${node.id}" gave a reply that did not fit in ${how}.`,
    hint: 'Each such reply is paid for. Say in the prompt exactly which answers are allowed, or try another model.',
  };
}

function retries(each: Evidence, period: string): Advice | false {
  if (!isOften(each, 'retried')) return false;
  const { node, count } = each;
  return {
    ...about(each, count('retriedSteps')),
    kind: 'RETRIED_NODE',
    message: `"${node.id}" had to be tried again in ${outOf(count('retriedSteps'), count('steps'), 'steps')} ${period}.`,
    hint: "Check the service that it calls for timeouts and rate limits. A run's `STEP_RETRYING` events give each cause.",
  };
}

function slowness(each: Evidence, period: string): Advice | false {
  const { node, count, shareOfWork } = each;
  const [slow, runs] = [count('slowRuns'), count('runs')];
  if (slow < OFTEN.runs || slow / runs < OFTEN.rate || shareOfWork < SLOW_SHARE) return false;
  const how = `${SLOW_MS / 1000} s or more in ${outOf(slow, runs, 'runs')} ${period}`;
  return {
    ...about(each, slow, runs),
    kind: 'SLOW_NODE',
    message: `"${node.id}" took ${how}, and ${percent(shareOfWork)} of the time that all nodes worked.`,
    hint:
      node.spec.effect === 'model'
        ? 'Try a faster model or a shorter reply, or run it beside the nodes that do not need its result.'
        : 'Speed up what it calls, or run it beside the nodes that do not need its result.',
  };
}

function cost(each: Evidence, period: string): Advice | false {
  const { node, count, shareOfCost } = each;
  const usd = count('costUsd');
  if (usd < COSTLY.usd || shareOfCost < COSTLY.share) return false;
  const how = `$${usd.toFixed(2)} in ${number(count('runs'))} runs ${period}`;
  return {
    ...about(each, usd, usd / shareOfCost),
    kind: 'COSTLY_NODE',
    message: `"${node.id}" cost ${how}, which is ${percent(shareOfCost)} of the known cost of all nodes.`,
    hint: 'Try a cheaper model, a shorter prompt or a lower `maxTokens`.',
  };
}

/** It is good news that a safety net is not needed, so only what a node chooses between can be too rare. */
function rareBranches(branches: BranchInsight[], period: string): Advice[] {
  const isListed = ({ kind }: BranchInsight) => kind === 'CONDITION' || kind === 'INTENT';
  const choices = new Map<string, number>();
  const current = branches.filter((branch) => branch.current);
  for (const { nodeId } of current.filter(isListed)) choices.set(nodeId, (choices.get(nodeId) ?? 0) + 1);

  return current.flatMap((branch): Advice[] => {
    const { nodeId, exit, kind, label, taken, of, runs } = branch;
    const among = choices.get(nodeId) ?? 0;
    if (!isListed(branch) && !(kind === 'DEFAULT' && among === 1)) return [];
    if (runs < Math.max(RARE.amongRuns, among * RARE.runsPerBranch)) return [];
    if (taken > RARE.times || taken / of > RARE.rate) return [];
    const times = ['never taken', 'taken once', 'taken twice'][taken] ?? `taken ${taken} times`;
    const name = label === null ? `\`${exit}\`` : show(label);
    const message = `The branch ${name} of "${nodeId}" was ${times} in ${number(of)} steps ${period}.`;
    const hint = 'Check that it is chosen when it should be. If its case no longer comes up, remove it.';
    return [{ kind: 'RARE_BRANCH', nodeId, exit, message, hint, evidence: { count: taken, of, runs } }];
  });
}

function outOf(count: number, of: number, things: string): string {
  return `${number(count)} of ${number(of)} ${things} (${percent(count / of)})`;
}

function number(count: number): string {
  return count.toLocaleString('en-US');
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
