// Times `checkWorkflow` in CPU time, which a busy machine disturbs less than the clock.
import { defaultLimits } from '../src/base/limits.js';
import { checkWorkflow } from '../src/ir/check.js';
import { createLanguage } from '../src/nodes/language.js';
import { shapes } from './shapes.js';

const RUNS = 5;
const language = createLanguage({ limits: defaultLimits });

function measure(build: (typeof shapes)[string]) {
  const ir = build();
  const before = process.cpuUsage();
  const diagnostics = checkWorkflow(ir, language);
  const { user, system } = process.cpuUsage(before);
  // A workflow with an error is spared some checks, and its time would flatter.
  const error = diagnostics.find(({ severity }) => severity === 'ERROR');
  if (error) throw new Error(`${error.code} at ${error.path}: ${error.message}`);
  const nodes = JSON.stringify(ir.nodes).split('"type":').length - 1;
  return { nodes, warnings: diagnostics.length, ms: Math.round((user + system) / 1000) };
}

const rows = Object.entries(shapes).map(([shape, build]) => {
  const { ms: first, ...counts } = measure(build);
  const later = Array.from({ length: RUNS - 1 }, () => measure(build).ms);
  return { shape, ...counts, 'first (ms)': first, 'best (ms)': Math.min(first, ...later) };
});
console.table(rows);
