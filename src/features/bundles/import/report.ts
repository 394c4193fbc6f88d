import { UserError } from '../../../base/errors.js';
import type { JsonObject } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import { sortedBy } from '../../../base/sorted-by.js';
import type { Diagnostic } from '../../../ir/diagnostic.js';
import { quote } from '../../../ir/findings.js';
import type { Workflow } from '../../workflows/workflows.js';
import type { Rejected } from './create-children.js';
import type { Plan } from './plan.js';
import type { Contents } from './read-contents.js';

export type Action = 'CREATE' | 'REPLACE' | 'UNCHANGED' | 'KEEP' | 'CONFLICT';

export interface Report {
  format: Contents['format'];
  changes: { kind: string; name: string; action: Action; versions: string[]; cases?: number }[];
  missing: { kind: string; name: string; version?: string; description?: JsonObject }[];
  /** Why it cannot be imported. Their paths lead into the text. */
  obstacles: Diagnostic[];
  /** The draft's. */
  diagnostics: Diagnostic[];
  alreadyLive: boolean;
}

export class ImportRefused extends UserError {
  constructor(readonly report: Report) {
    const { code, message, hint } = required(report.obstacles[0]);
    const more = report.obstacles.length - 1;
    super(code, `${message} ${hint}${more > 0 ? ` The report has ${more} more.` : ''}`, 'text');
  }
}

export function listChanges({ key, cases }: Contents, action: Action, plan: Plan): Report['changes'] {
  const children = sortedBy([...plan.children.values()], (child) => child.key).map((child) => ({
    kind: 'workflow',
    name: child.key,
    action: child.action,
    versions: child.versions.map(({ version }) => version),
    cases: child.action === 'CREATE' ? child.cases?.length : undefined,
  }));
  const agents = sortedBy(plan.agents, ({ name }) => name);
  return [
    { kind: 'workflow', name: key, action, versions: [], cases: cases?.length },
    ...children,
    ...agents.map(({ kind, name }) => ({ kind, name, action: 'CREATE' as const, versions: [] })),
  ];
}

export function listMissing({ missing }: Plan): Report['missing'] {
  return sortedBy(missing, ({ kind, name }) => `${kind} ${name}`).map(({ kind, name, version, ...rest }) => ({
    kind,
    name,
    version,
    description: Object.keys(rest).length > 0 ? (rest as JsonObject) : undefined,
  }));
}

function obstacle(code: string, path: string, message: string, hint: string): Diagnostic {
  return { code, severity: 'ERROR', path, message, hint };
}

function pathOfChild({ children }: Contents, key: string): string {
  return `/children/${children.findIndex((child) => child.key === key)}`;
}

export function draftTaken({ format, key }: Contents): Diagnostic {
  const path = { BUNDLE: '/workflow/id', IR: '/id', DIFY: '' }[format];
  const message = `The workspace already has a workflow ${quote(key)}, whose draft or cases differ.`;
  return obstacle('ALREADY_EXISTS', path, message, 'Ask to replace them, or map the key to a free one.');
}

export function beingDeleted({ key }: Workflow): UserError {
  return new UserError('ALREADY_EXISTS', `The workflow ${quote(key)} is being deleted. Try again once it has gone.`);
}

export function childrenTaken(contents: Contents, { children }: Plan): Diagnostic[] {
  const hint = 'Ask to keep the children that exist, publish that version there first, or map the key to a free one.';
  return [...children.values()]
    .filter(({ action }) => action === 'CONFLICT')
    .map(({ key, difference }) => {
      const message = `The workspace already has a workflow ${quote(key)}, which ${difference}.`;
      return obstacle('ALREADY_EXISTS', `${pathOfChild(contents, key)}/key`, message, hint);
    });
}

export function mayNotPublish(): Diagnostic {
  const message = 'The children have to be published, and your role does not have the right "publish Workflow" here.';
  return obstacle('FORBIDDEN', '/children', message, 'Ask someone who has it to import the bundle.');
}

export function childrenRejected(contents: Contents, rejected: Rejected[]): Diagnostic[] {
  return rejected.flatMap(({ key, version, errors }) => {
    const { versions } = required(contents.children.find((child) => child.key === key));
    const path = `${pathOfChild(contents, key)}/versions/${versions.findIndex((one) => one.version === version)}/ir`;
    const subject = `The child ${quote(key)} ${version} cannot be published.`;
    return errors.map((error) => ({ ...error, path: path + error.path, message: `${subject} ${error.message}` }));
  });
}
