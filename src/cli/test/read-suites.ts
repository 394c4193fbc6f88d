import { existsSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { UserError } from '../../base/errors.js';
import { type Json, jsonPointer } from '../../base/json.js';
import type { Program } from '../../compiler/program.js';
import { type Case, CaseInvalid, parseCases } from '../../engine/cases/case.js';
import type { Bench } from '../../engine/cases/run-case.js';
import { childNamedBy, compileChecked } from '../../engine/rehearsal/compile.js';
import {
  type Bundle,
  type BundledVersion,
  isBundle,
  limitsForBundles,
  parseBundle,
} from '../../features/bundles/format.js';
import { checkWorkflow } from '../../ir/check.js';
import type { Language } from '../../ir/node-spec.js';
import type { NodeType } from '../../nodes/node-type.js';
import { printDiagnostics } from '../check.js';
import { type DocumentFile, readDocumentFile } from '../read-file.js';

const CASES_ENDINGS = ['.cases.json', '.cases.yaml', '.cases.yml'];

type Linked = Program & Pick<BundledVersion, 'links'>;

/** A workflow and its cases. */
export interface Suite extends Pick<Bench<Linked>, 'program' | 'loadChild'> {
  title: string;
  cases: Case[];
}

/** A part of a file. */
interface Found {
  file: DocumentFile;
  pointer: string;
  value: Json;
}

/** The workflow files among them are each other's children, by their `id`. A bundle brings its own. */
export async function readSuites(paths: string[], casesPath: string | undefined, language: Language<NodeType>) {
  // A shell's pattern for workflow files also matches their cases.
  const wanted = paths.filter((path) => !CASES_ENDINGS.some((ending) => path.endsWith(ending)));
  const suites: Suite[] = [];
  const byKey = new Map<string, Linked>();
  const loadChild: Suite['loadChild'] = (_, node) => {
    const { key, version } = childNamedBy(node);
    const child = byKey.get(key);
    return version === null || child?.workflow.version === version ? child : undefined;
  };

  const casesPaths = wanted.map((path) => casesPath ?? casesBeside(path));
  refuseOrphans(paths, [...wanted, ...casesPaths]);
  for (const [index, path] of wanted.entries()) {
    const file = await readDocumentFile(path, limitsForBundles(language.limits));
    const given = await readCases(casesPaths[index], language);
    if (isBundle(file.value)) {
      suites.push(...suitesOfBundle(path, file, given, language));
      continue;
    }
    const program = compile(path, { file, pointer: '', value: file.value }, language);
    byKey.set(program.workflow.id, program);
    suites.push({ title: path, program, loadChild, cases: given ?? [] });
  }
  if (suites.some(({ cases }) => cases.length > 0)) return suites;
  throw new UserError(
    'NOT_FOUND',
    'There are no cases. Name a workflow file such as flow.json, and put its cases in flow.cases.json or flow.cases.yaml.',
  );
}

/** Cases that are named and never run, as after their workflow's file is renamed, would look as if they had passed. */
function refuseOrphans(named: string[], used: (string | undefined)[]): void {
  const read = new Set(used.map((path) => path && resolve(path)));
  const orphan = named.find((path) => !read.has(resolve(path)));
  if (orphan === undefined) return;
  const message = `${orphan} belongs to none of the workflow files that are named. Name its workflow too, or pass it as --cases.`;
  throw new UserError('INPUT_INVALID', message);
}

function casesBeside(path: string): string | undefined {
  const stem = path.slice(0, path.length - extname(path).length);
  const found = CASES_ENDINGS.map((ending) => stem + ending).filter((candidate) => existsSync(candidate));
  if (found.length <= 1) return found[0];
  throw new UserError('INPUT_INVALID', `${path} has more than one file of cases: ${found.join(' and ')}.`);
}

async function readCases(path: string | undefined, { limits }: Language): Promise<Case[] | undefined> {
  if (path === undefined) return undefined;
  const file = await readDocumentFile(path, { ...limits, jsonLimit: 'casesBytes' });
  return casesAt({ file, pointer: '', value: file.value });
}

function suitesOfBundle(path: string, file: DocumentFile, given: Case[] | undefined, language: Language<NodeType>) {
  const { workflow, cases = [], children } = readBundle(path, file);
  const programs = children.map(({ versions }, at) => {
    const compiled = versions.map(({ version, links, ir }, index): [string, Linked] => {
      const pointer = jsonPointer(['children', at, 'versions', index, 'ir']);
      return [version, { ...compile(path, { file, pointer, value: ir }, language), links }];
    });
    return new Map(compiled);
  });
  const loadChild: Suite['loadChild'] = ({ links }, node) => {
    const { key, version } = childNamedBy(node);
    const at = children.findIndex((child) => child.key === key);
    return programs[at]?.get(version ?? links?.find((link) => link.key === key)?.version ?? children[at]?.live ?? '');
  };

  const main: Suite = {
    title: path,
    program: compile(path, { file, pointer: '/workflow', value: workflow }, language),
    loadChild,
    cases: [...casesAt({ file, pointer: '/cases', value: cases }), ...(given ?? [])],
  };
  // A child's cases are written for its present, so a version that is only pinned is not held to them.
  const others = children.flatMap(({ key, live = '', cases: own = [] }, at): Suite[] => {
    const program = programs[at]?.get(live);
    const parsed = casesAt({ file, pointer: `/children/${at}/cases`, value: own });
    return program ? [{ title: `${path}, child "${key}" ${live}`, program, loadChild, cases: parsed }] : [];
  });
  return [main, ...others];
}

function readBundle(path: string, file: DocumentFile): Bundle {
  try {
    return parseBundle(file);
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.code, `${path}: ${error.message}`) : error;
  }
}

function compile(path: string, { file, pointer, value }: Found, language: Language<NodeType>): Program {
  const errors = checkWorkflow(value, language).filter(({ severity }) => severity === 'ERROR');
  if (errors.length === 0) return compileChecked(value, language);
  printDiagnostics(
    process.stderr,
    file,
    errors.map((error) => ({ ...error, path: pointer + error.path })),
  );
  throw new UserError('IR_INVALID', `${path} has errors, so no case was run.`);
}

function casesAt({ file, pointer, value }: Found): Case[] {
  try {
    return parseCases(value, 'cases');
  } catch (error) {
    if (!(error instanceof CaseInvalid)) throw error;
    throw new UserError(error.code, `${file.place(pointer + jsonPointer(error.keys))}: ${error.message}`);
  }
}
