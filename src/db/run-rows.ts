/** A run's row by prepared statements, since each run has it read and written several times. */
import { Prisma, type Run } from './database.js';

const columns = Object.values(Prisma.RunScalarFieldEnum).map((field) => ({
  field,
  name: field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
}));
const SELECT = `SELECT ${columns.map(({ field, name }) => `${name} AS "${field}"`).join(', ')} FROM runs WHERE id = $1`;
const LOCK = `${SELECT} FOR NO KEY UPDATE`;
const INSERT = `INSERT INTO runs (${columns.map(({ name }) => name).join(', ')})
  VALUES (${columns.map((_, index) => `$${index + 1}`).join(', ')})`;

export const selectRun = (id: string) => ({ text: SELECT, values: [id] });
export const selectRunLocked = (id: string) => ({ text: LOCK, values: [id] });
export const insertRun = (run: Run) => ({ text: INSERT, values: columns.map(({ field }) => run[field]) });

type Needed = 'id' | 'tenantId' | 'workspaceId' | 'workflowId' | 'programId' | 'startedBy' | 'createdAt';

const BLANK: Partial<Run> = {
  ...Object.fromEntries(columns.map(({ field }) => [field, null])),
  status: 'QUEUED',
  trigger: 'API',
  formerStarters: [],
  retention: 'FULL',
  epoch: 0,
  setbacks: 0,
  lastEvent: 0,
  runningMs: 0,
  inputTokens: 0,
  outputTokens: 0,
  costUsd: 0,
};

/** A run that no worker has had yet. */
export function newRun(given: Pick<Run, Needed> & Partial<Run>): Run {
  return Object.fromEntries(columns.map(({ field }) => [field, given[field] ?? BLANK[field]])) as Run;
}

/** In the model's order, so that equal sets of fields give one statement, and no other key can reach it. */
export function assignments(changes: Partial<Run>): Prisma.Sql {
  const given = columns.filter(({ field }) => changes[field] !== undefined);
  return Prisma.join(given.map(({ field, name }) => Prisma.sql`${Prisma.raw(name)} = ${changes[field]}`));
}
