import semver from 'semver';
import { z } from 'zod';
import { UserError } from '../../base/errors.js';
import { type Json, isJsonObject, jsonPointer } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { required } from '../../base/required.js';
import { CaseInvalid, parseCases } from '../../engine/cases/case.js';
import { Findings } from '../../ir/findings.js';
import { keyedSchema, nameSchema } from '../../ir/names.js';
import { parseShape, reportShape } from '../../ir/shape.js';
import type { DocumentLimits, ReadDocument } from '../../ir/text/read-document.js';
import { refusal } from '../../ir/text/yaml-document.js';

export const BUNDLE_VERSION = 1;

const NOT_A_VERSION = 'must be a semantic version, such as "1.2.0"';
const versionNumber = z.string(NOT_A_VERSION).refine((text) => semver.valid(text) === text, NOT_A_VERSION);

/** Left out, they are not the bundle's business. Empty, there are none. */
const cases = z.array(keyedSchema()).optional();

function distinct<Item>(item: z.ZodType<Item>, nameOf: (item: Item) => string) {
  return z.array(item).superRefine((items, context) => {
    const seen = new Set<string>();
    for (const [index, name] of items.map(nameOf).entries()) {
      if (seen.has(name)) context.addIssue({ code: 'custom', path: [index], message: `repeats ${name}`, input: name });
      seen.add(name);
    }
  });
}

const version = z.strictObject({
  version: versionNumber,
  /** The versions that were live when it was published, for its nodes that name a child and no version. */
  links: z.array(z.strictObject({ key: nameSchema, version: versionNumber })).optional(),
  ir: keyedSchema(),
});

const child = z
  .strictObject({
    key: nameSchema,
    /** What an agent runs, and a node of the bundle's workflow that names no version. Missing if neither exists. */
    live: versionNumber.optional(),
    versions: distinct(version, (one) => one.version).min(1),
    cases,
  })
  .refine(({ live, versions }) => live === undefined || versions.some((one) => one.version === live), {
    path: ['live'],
    error: 'must be one of `versions`',
  });

/** One that was not registered where the bundle was made has only a kind and a name. */
const capability = z.strictObject({
  kind: nameSchema,
  name: nameSchema,
  /** The input of the mutation that registers it, without the name and `leftOut`. */
  registration: keyedSchema().optional(),
  leftOut: z.array(z.string()).optional(),
  /** The inputs that the URL of an HTTP tool takes in braces. */
  urlInputs: z.array(z.string()).optional(),
  /** A tool that is not registered by itself comes from an MCP server, a plugin or Weft. */
  source: z.enum(['MCP', 'PLUGIN', 'BUILT_IN']).optional(),
  mcpServer: nameSchema.optional(),
  /** The key of the child that answers for an agent. */
  workflow: nameSchema.optional(),
});

const bundleSchema = z.strictObject({
  bundleVersion: z.literal(BUNDLE_VERSION),
  workflow: keyedSchema(),
  cases,
  children: distinct(child, ({ key }) => key).default([]),
  capabilities: distinct(capability, ({ kind, name }) => `${kind} ${name}`).default([]),
});

export type Bundle = z.output<typeof bundleSchema>;
export type BundledChild = z.output<typeof child>;
export type BundledVersion = z.output<typeof version>;
export type BundledCapability = z.output<typeof capability>;

/** A child's IR lies five levels down. */
export function limitsForBundles(limits: Limits): DocumentLimits {
  const jsonLimit = limits.requestBytes > limits.irBytes ? 'requestBytes' : 'irBytes';
  return { ...limits, jsonDepth: limits.jsonDepth + 5, jsonLimit };
}

export function isBundle(document: Json): boolean {
  return isJsonObject(document) && document.bundleVersion !== undefined;
}

/** Checks the shape of all but its IRs. The `UserError` names the line and column, or else the path. */
export function parseBundle({ value, locate }: ReadDocument): Bundle {
  const given = isJsonObject(value) ? value.bundleVersion : undefined;
  if (typeof given === 'number' && given > BUNDLE_VERSION) {
    const message = `The bundle has the format ${given}, and this Weft reads only ${BUNDLE_VERSION}. Upgrade it.`;
    throw new UserError('BUNDLE_INVALID', message);
  }
  const refuse = (path: string, problem: string) => {
    const position = locate(path);
    return position
      ? refusal('BUNDLE_INVALID', position, problem)
      : new UserError('BUNDLE_INVALID', `At ${path}: ${problem}`);
  };

  const { data, error } = parseShape(bundleSchema, value);
  if (!data) {
    const findings = new Findings();
    reportShape(error.issues, { path: '' }, findings);
    const { path, message, hint } = required(findings.diagnostics[0]);
    throw refuse(path, `${message} ${hint}`);
  }
  for (const [index, owner] of [data, ...data.children].entries()) {
    try {
      parseCases(owner.cases ?? [], 'cases');
    } catch (thrown) {
      if (!(thrown instanceof CaseInvalid)) throw thrown;
      const at = index === 0 ? [] : ['children', index - 1];
      throw refuse(jsonPointer([...at, 'cases', ...thrown.keys]), thrown.message);
    }
  }
  return data;
}
