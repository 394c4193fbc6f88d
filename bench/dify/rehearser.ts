import { StepError } from '../../src/base/errors.js';
import { type Json, type JsonObject, isJsonObject, mapValues } from '../../src/base/json.js';
import { required } from '../../src/base/required.js';
import { createSandboxes } from '../../src/capabilities/sandbox/sandboxes.js';
import { compileProgram } from '../../src/compiler/program.js';
import type { TenantAccess } from '../../src/db/database.js';
import type { Question, Reply } from '../../src/engine/rehearsal/rehearsal.js';
import { rehearse } from '../../src/engine/rehearsal/rehearse.js';
import { planWorkflow } from '../../src/ir/graph/plan.js';
import { acceptFields, jsonSchemaOf } from '../../src/ir/input.js';
import type { Language } from '../../src/ir/node-spec.js';
import { inputFields, parseWorkflow } from '../../src/ir/parse.js';
import type { NodeType } from '../../src/nodes/node-type.js';

const WORDS = 'sample';
const SYS = {
  runId: 'run',
  userId: 'user',
  message: WORDS,
  files: [],
  conversationId: 'chat',
  turn: 1,
  endUserId: null,
};

/** Runs a draft in memory. JavaScript runs in the real sandbox, and an untranslated node gets no answer. */
export function createRehearser(language: Language<NodeType>) {
  const sandboxes = createSandboxes(language.limits);
  // All that the sandbox asks of the database is whether code is turned on.
  const sandbox = sandboxes.portFor('bench', { withTenant: () => Promise.resolve(true) } as unknown as TenantAccess);

  async function answer({ node: { spec, config }, input }: Question): Promise<Reply | undefined> {
    if (spec.type === 'unsupported') return undefined;
    if (spec.type !== 'code') return { result: mockOf(spec, config as JsonObject) };
    const options = { signal: new AbortController().signal, onLastLogs: () => undefined };
    try {
      return { result: await sandbox.run(String(Reflect.get(config, 'source')), input as JsonObject, options) };
    } catch (error) {
      if (error instanceof StepError) return { error };
      throw error;
    }
  }

  function run(ir: Json) {
    const workflow = required(parseWorkflow(ir, language).workflow);
    const fields = inputFields(workflow);
    const input = acceptFields(fields, sampleOf(jsonSchemaOf(fields)), 'input', language.limits);
    const program = compileProgram(workflow, planWorkflow(workflow), language);
    return rehearse({ program, input, sys: SYS, chat: { sys: SYS, memory: [] }, answer });
  }
  return { run, close: () => sandboxes.close() };
}

/** Made from the shape of the node type's result alone, so it knows nothing of any one export. */
function mockOf({ result }: NodeType, config: JsonObject): Json {
  const mock = sampleOf(jsonSchemaOf((typeof result === 'function' ? result(config) : result) ?? {}));
  if (!isJsonObject(mock)) return mock;
  return {
    ...mock,
    ...('status' in mock && { status: 200 }),
    ...(config.outputSchema !== undefined && { output: sampleOf(config.outputSchema) }),
  };
}

function sampleOf(schema: Json | undefined): Json {
  if (!isJsonObject(schema)) return WORDS;
  if (Array.isArray(schema.enum)) return schema.enum[0] ?? null;
  const [type] = [schema.type].flat();
  if (type === 'object') return mapValues(isJsonObject(schema.properties) ? schema.properties : {}, sampleOf);
  if (type === 'array') return [sampleOf(schema.items)];
  if (type === 'number' || type === 'integer') return 1;
  return type === 'boolean' || WORDS.slice(0, Number(schema.maxLength ?? Infinity));
}
