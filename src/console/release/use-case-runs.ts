import { useRef, useState } from 'react';
import { useAction } from '../api/use-action.js';
import type { CasesOutcomeFragment } from '../generated/graphql.js';
import type { CaseResult } from './case-result.js';
import { RUN_CASES } from './fragments.js';

interface Known {
  results: ReadonlyMap<string, CaseResult>;
  /** From the last run of all cases, until one of them is changed. */
  branches?: CasesOutcomeFragment['branches'];
}

/** Runs saved cases on the draft, and keeps the latest result of each. */
export function useCaseRuns(workflowId: string) {
  const action = useAction(RUN_CASES);
  const [known, setKnown] = useState<Known>({ results: new Map() });
  const [running, setRunning] = useState<(string | null)[]>([]);
  const edits = useRef(0);

  /** Null runs them all. */
  async function run(name: string | null) {
    if (running.includes(name)) return;
    const editsBefore = edits.current;
    setRunning((names) => [...names, name]);
    const report = (await action.run({ input: { workflowId, names: name === null ? null : [name] } }))?.report;
    setRunning((names) => names.filter((other) => other !== name));
    if (edits.current !== editsBefore) return;
    setKnown(({ results, branches }) => ({
      results: new Map(report ? [...results, ...report.results.map((result) => [result.name, result] as const)] : []),
      branches: name === null || !report ? report?.branches : branches,
    }));
  }

  /** Drops what an edit of this case has made untrue. */
  function forget(name: string) {
    edits.current += 1;
    setKnown(({ results }) => ({ results: new Map([...results].filter(([other]) => other !== name)) }));
  }

  return {
    ...known,
    run,
    forget,
    isRunning: (name: string | null) => running.includes(name) || running.includes(null),
    refusals: action.refusals,
    findings: action.last?.diagnostics ?? [],
  };
}
