/**
 * Sets pgvector up when it is first needed, since a migration has to pass without it. Everything here runs as the
 * database's owner, and never inside a transaction of ours: the embedded database has one connection.
 */
import { DatabaseError, escapeIdentifier } from 'pg';
import { StepError } from '../../../base/errors.js';
import type { Database } from '../../../db/database.js';
import { LONGEST_VECTOR, layoutOf } from './vectors.js';

const INSUFFICIENT_PRIVILEGE = '42501';
const LOCK = `SELECT pg_advisory_xact_lock(hashtext('weft.vectors'))`;

/** Installs pgvector if it can, or else says why there can be no embeddings. */
export async function installPgvector({ queuePool }: Database): Promise<string | undefined> {
  const { rows } = await queuePool.query<{ installed: boolean; recent: boolean }>(`
    SELECT installed_version IS NOT NULL AS installed,
      string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0,8}' AS recent
    FROM pg_available_extensions WHERE name = 'vector'`);
  const [extension] = rows;
  if (!extension) return 'Embeddings need the pgvector extension, which this database server does not have.';
  // An earlier one cannot go on scanning its index when a filter has rejected the nearest vectors.
  if (!extension.recent) return 'Embeddings need pgvector 0.8 or later, and this database has an earlier one.';
  if (extension.installed) return undefined;
  try {
    await queuePool.query(`${LOCK}; CREATE EXTENSION IF NOT EXISTS vector`);
    return undefined;
  } catch (error) {
    if (!(error instanceof DatabaseError && error.code === INSUFFICIENT_PRIVILEGE)) throw error;
    return "Embeddings need the pgvector extension, which Weft's database user may not create. A superuser can, with `CREATE EXTENSION vector`.";
  }
}

/** An HNSW index takes vectors of one length, so each length has a table. It is made empty, and so at once. */
export async function createVectorTable(db: Database, dimensions: number): Promise<void> {
  if (dimensions > LONGEST_VECTOR) {
    const message = `The model's vectors have ${dimensions} dimensions, and pgvector takes at most ${LONGEST_VECTOR}.`;
    throw new StepError('LIMIT_EXCEEDED', message);
  }
  const { table, indexed, operatorClass } = layoutOf(dimensions);
  const [role] = await db.withTenant('', (tx) => tx.$queryRaw<[{ name: string }]>`SELECT current_user::text AS name`);
  await db.queuePool.query(`
    ${LOCK};
    DO $$ BEGIN
      IF to_regclass('${table}') IS NOT NULL THEN RETURN; END IF;
      CREATE TABLE ${table} (
        base_id text, number int, tenant_id text, embedding halfvec(${dimensions}) NOT NULL,
        PRIMARY KEY (base_id, number), FOREIGN KEY (base_id, number) REFERENCES chunks ON DELETE CASCADE
      );
      CREATE INDEX ON ${table} USING hnsw ((${indexed('embedding')}) ${operatorClass});
      CALL confine_to_knowledge_base('${table}');
      GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO ${escapeIdentifier(role.name)};
    END $$`);
}
