import type { Pool } from 'pg';
import { withSchemaLock } from './migrate.js';

export const TENANT_ROLE = 'weft_tenant';

// A role belongs to the whole server, so another database's Weft may be creating it at this moment.
const CREATE_ROLE = `
  DO $$ BEGIN
    IF to_regrole('${TENANT_ROLE}') IS NULL THEN CREATE ROLE ${TENANT_ROLE} NOLOGIN; END IF;
  EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
  END $$`;

const JOIN_ROLE = `
  DO $$ BEGIN
    SET LOCAL ROLE ${TENANT_ROLE};
    RESET ROLE;
  EXCEPTION WHEN insufficient_privilege THEN GRANT ${TENANT_ROLE} TO CURRENT_USER;
  END $$`;

// Only what row-level security protects is granted, so a table that lacks it is closed rather than open to all.
const GRANT_TABLES = `
  DO $$ DECLARE target regclass; BEGIN
    IF NOT has_schema_privilege('${TENANT_ROLE}', current_schema(), 'USAGE') THEN
      EXECUTE format('GRANT USAGE ON SCHEMA %I TO ${TENANT_ROLE}', current_schema());
    END IF;
    FOR target IN
      SELECT oid FROM pg_class
      WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        AND relforcerowsecurity AND NOT has_table_privilege('${TENANT_ROLE}', oid, 'SELECT')
    LOOP
      EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO ${TENANT_ROLE}', target);
    END LOOP;
  END $$`;

/**
 * Row-level security binds an ordinary owner as it is. A superuser, or a user with BYPASSRLS, has to act as a plain
 * role in each transaction. Resolves to whether that is so. This is no migration, as a dump carries no roles.
 */
export function prepareTenantRole(pool: Pool): Promise<boolean> {
  return withSchemaLock(pool, async (connection) => {
    const { rows } = await connection.query<{ superuser: boolean }>(
      'SELECT rolsuper AS superuser FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolbypassrls)',
    );
    const [unbound] = rows;
    if (!unbound) return false;
    await connection.query(CREATE_ROLE);
    if (!unbound.superuser) await connection.query(JOIN_ROLE);
    await connection.query(GRANT_TABLES);
    return true;
  });
}
