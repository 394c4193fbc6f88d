import { LRUCache } from 'lru-cache';
import { newId } from '../base/ids.js';
import { type Json, decodeJson, encodeJson } from '../base/json.js';
import { required } from '../base/required.js';
import { NotRunnableHere, type Program, compileProgram } from '../compiler/program.js';
import type { Transaction } from '../db/database.js';
import { type Plan, planWorkflow } from '../ir/graph/plan.js';
import { type Language, forStored } from '../ir/node-spec.js';
import { parseWorkflow } from '../ir/parse.js';
import type { Workflow } from '../ir/workflow.js';
import type { NodeType } from '../nodes/node-type.js';
import { withPlaceholders } from './missing-plugins.js';

const CACHED_PROGRAMS = 1000;
const CACHED_IR_BYTES = 32 * 1024 * 1024;

/** A version that a node runs as a child. It is a stored format. */
export type ChildLink = {
  /** As the node names it. Without a version, it was the live one when the program was stored. */
  key: string;
  version: string | null;
  workflowId: string;
  versionId: string;
  programId: string;
  /** The keys of the child and of every workflow that it can run in turn. */
  keys: string[];
  /** 1 for a child that has none of its own. */
  depth: number;
};

export type LoadedProgram = Program & {
  ir: Json;
  children: ChildLink[];
  /** What this process would need a plugin for. Unless it is empty, the program can be shown and not executed. */
  lacks: string[];
};

/**
 * Stores programs, and keeps the busy ones compiled. A program never changes, and its id is only ever found on a row
 * that the tenant could read, so one cache serves all tenants.
 */
export class Programs {
  readonly #cache = new LRUCache<string, LoadedProgram>({ max: CACHED_PROGRAMS, maxSize: CACHED_IR_BYTES });
  readonly #ofVersions = new LRUCache<string, string>({ max: CACHED_PROGRAMS });

  constructor(private readonly language: Language<NodeType>) {}

  /** Freezes a checked IR with its plan and its children, and gives the program's id. */
  async store(tx: Transaction, tenantId: string, ir: Json, children: ChildLink[]): Promise<string> {
    const id = newId('prg');
    const plan = planWorkflow(this.#parse(ir).workflow);
    await tx.program.createMany({
      data: { id, tenantId, ir: encodeJson(ir), plan: encodeJson(plan), children: encodeJson(children) },
    });
    return id;
  }

  /** For an id from a row that the tenant could read. */
  async idOfVersion(tx: Transaction, id: string): Promise<string> {
    const programId = this.#ofVersions.get(id) ?? (await tx.version.findUniqueOrThrow({ where: { id } })).programId;
    this.#ofVersions.set(id, programId);
    return programId;
  }

  async load(tx: Transaction, id: string): Promise<LoadedProgram> {
    return required((await this.loadAll(tx, [id])).get(id));
  }

  /** With at most one query. */
  async loadAll(tx: Transaction, ids: readonly string[]): Promise<Map<string, LoadedProgram>> {
    const loaded = new Map<string, LoadedProgram>();
    const missing: string[] = [];
    for (const id of new Set(ids)) {
      const program = this.#cache.get(id);
      if (program) loaded.set(id, program);
      else missing.push(id);
    }

    for (const row of missing.length > 0 ? await tx.program.findMany({ where: { id: { in: missing } } }) : []) {
      const ir = decodeJson(row.ir);
      const { workflow, language, lacks } = this.#parse(ir);
      const program = {
        ...compileProgram(workflow, decodeJson<Plan>(row.plan), language),
        lacks,
        ir,
        children: decodeJson<ChildLink[]>(row.children),
      };
      this.#cache.set(row.id, program, { size: row.ir.length });
      loaded.set(row.id, program);
    }
    return loaded;
  }

  #parse(ir: Json): { workflow: Workflow<NodeType>; language: Language<NodeType>; lacks: string[] } {
    const whole = parseWorkflow(ir, forStored(this.language)).workflow;
    if (whole) return { workflow: whole, language: this.language, lacks: [] };

    const { language, lacks } = withPlaceholders(ir, forStored(this.language));
    const { workflow, diagnostics } = parseWorkflow(ir, language);
    if (!workflow) throw new NotRunnableHere(`This process cannot read a stored workflow. ${diagnostics[0]?.message}`);
    return { workflow, language: { ...language, limits: this.language.limits }, lacks };
  }
}
