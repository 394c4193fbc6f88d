import { diffWorkflows } from '../../../src/ir/diff/diff.js';
import { traitsOf } from '../../../src/nodes/traits.js';
import { language } from '../workflows.js';

export const diff = (before, after) => diffWorkflows({ ir: before }, { ir: after }, language, traitsOf);

export const summaries = (before, after) => diff(before, after).map(({ summary }) => summary);
