import type { CasesReport } from '../../engine/cases/run-cases.js';

export function describeReport({ results, branches, uncovered }: CasesReport): string[] {
  const lines = results.flatMap(({ name, passed, failures }) => [
    `  ${passed ? 'pass' : 'FAIL'}  ${name}`,
    ...failures.map(({ message }) => `        ${message}`),
  ]);
  if (results.length === 0) lines.push('  no cases');
  if (branches.length === 0) return lines;
  return [
    ...lines,
    `  ${branches.length - uncovered.length} of ${branches.length} branches covered`,
    ...uncovered.map(({ nodeId, exit, label }) => `        not taken: ${exit} of "${nodeId}" (${label})`),
  ];
}
