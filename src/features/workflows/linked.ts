import { type JsonObject, decodeJson } from '../../base/json.js';
import type { Transaction } from '../../db/database.js';
import type { ChildLink } from '../../engine/programs.js';

/** A draft or a version, with the versions that it runs as children. */
export interface Linked {
  ir: JsonObject;
  links: ChildLink[];
}

/** Compiles nothing, so it works without the plugins that the program needs. */
export async function selectLinked(tx: Transaction, id: string): Promise<Linked> {
  const program = await tx.program.findUniqueOrThrow({ where: { id }, select: { ir: true, children: true } });
  return { ir: decodeJson<JsonObject>(program.ir), links: decodeJson<ChildLink[]>(program.children) };
}
