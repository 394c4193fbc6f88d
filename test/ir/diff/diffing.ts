import { diffWorkflows } from '../../../src/ir/diff/diff.js';
import { traitsOf } from '../../../src/nodes/traits.js';
import { language } from '../workflows.js';

export function diff(before, after) {
  const stages = diffWorkflows([{ ir: before }, { ir: after }], language, traitsOf);
  for (let stage = stages.next(); ; stage = stages.next()) if (stage.done) return stage.value;
}

export const summaries = (before, after) => diff(before, after).map(({ summary }) => summary);
