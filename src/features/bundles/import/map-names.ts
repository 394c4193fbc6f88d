import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { UserError } from '../../../base/errors.js';
import type { JsonObject } from '../../../base/json.js';
import { nearest } from '../../../base/nearest.js';
import type { Reference } from '../../../ir/check.js';
import { quote } from '../../../ir/findings.js';
import { renameReferences } from '../../../ir/rename.js';
import { requireName } from '../../arguments.js';
import type { RequestContext } from '../../context.js';
import type { BundledCapability, BundledChild } from '../format.js';
import type { Contents } from './read-contents.js';

export interface NameMapping {
  kind: string;
  from: string;
  to: string;
}

type Rename = (reference: Reference) => string;

/** All names change at once, so two can be swapped. Every IR comes out with its key as its `id`. */
export async function mapNames({ language }: RequestContext, given: Contents, names: NameMapping[]): Promise<Contents> {
  const targets = indexMappings(names);
  const met = new Set<string>();
  const rename: Rename = ({ kind, name }) => {
    met.add(`${kind} ${name}`);
    return targets.get(`${kind} ${name}`) ?? name;
  };
  const keyFor = (name: string) => rename({ kind: 'workflow', name });

  async function mapIr(ir: JsonObject, id: string): Promise<JsonObject> {
    await yieldToEventLoop();
    return { ...(names.length > 0 ? renameReferences(ir, language, rename) : ir), id };
  }

  const key = keyFor(given.key);
  const workflow = await mapIr(given.workflow, key);
  const children: BundledChild[] = [];
  for (const child of given.children) {
    const versions = [];
    for (const { version, links, ir } of child.versions) {
      const mapped = links?.map((link) => ({ ...link, key: keyFor(link.key) }));
      versions.push({ version, links: mapped, ir: await mapIr(ir, keyFor(child.key)) });
    }
    children.push({ ...child, key: requireName(keyFor(child.key), 'key'), versions });
  }
  const capabilities = given.capabilities.map((capability) => mapCapability(capability, rename));

  refuseMerging([...new Set([given.key, ...given.children.map((child) => child.key)])].map(keyFor));
  refuseUnused(names, met);
  return { ...given, key, workflow, children, capabilities };
}

function mapCapability(capability: BundledCapability, rename: Rename): BundledCapability {
  const { registration, workflow, mcpServer } = capability;
  const model = registration?.embeddingModel;
  return {
    ...capability,
    name: rename(capability),
    ...(typeof model === 'string' && {
      registration: { ...registration, embeddingModel: rename({ kind: 'model', name: model }) },
    }),
    ...(workflow && { workflow: rename({ kind: 'workflow', name: workflow }) }),
    ...(mcpServer && { mcpServer: rename({ kind: 'mcpServer', name: mcpServer }) }),
  };
}

function indexMappings(names: NameMapping[]): Map<string, string> {
  const targets = new Map<string, string>();
  for (const [index, { kind, from, to }] of names.entries()) {
    if (targets.has(`${kind} ${from}`)) {
      throw new UserError('INPUT_INVALID', `The ${kind} ${quote(from)} is mapped twice.`, `names.${index}`);
    }
    targets.set(`${kind} ${from}`, requireName(to, `names.${index}.to`));
  }
  return targets;
}

function refuseMerging(keys: string[]): void {
  const shared = keys.find((key, index) => keys.indexOf(key) !== index);
  if (shared === undefined) return;
  throw new UserError('INPUT_INVALID', `The mapping gives two workflows the key ${quote(shared)}.`, 'names');
}

/** A slip in a mapping would otherwise leave the old name in place, unnoticed. */
function refuseUnused(names: NameMapping[], met: Set<string>): void {
  for (const [index, { kind, from }] of names.entries()) {
    if (met.has(`${kind} ${from}`)) continue;
    const meant = nearest(`${kind} ${from}`, met);
    const message = `The text names no ${kind} ${quote(from)}.${meant ? ` Did you mean the ${meant}?` : ''}`;
    throw new UserError('INPUT_INVALID', message, `names.${index}`);
  }
}
