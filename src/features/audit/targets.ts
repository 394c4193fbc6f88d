import { defineLoader } from '../loader.js';

/**
 * What an entry's target is called now. Null for what has no name, or has gone. The operator's entries can name a
 * workspace, whose name is the tenant's own business.
 */
export const loadTargetName = defineLoader<string, string | null>(async ({ actor }, tx, ids) => {
  const named = await tx.$queryRaw<{ id: string; name: string }[]>`
    SELECT id, name FROM (
      SELECT id, name FROM tenants
      UNION ALL SELECT id, name FROM workspaces WHERE tenant_id = ${actor.tenantId}
      UNION ALL SELECT id, name FROM workflows
      UNION ALL SELECT id, name FROM capabilities
      UNION ALL SELECT id, name FROM schedules
      UNION ALL SELECT id, name FROM api_keys
      UNION ALL SELECT id, name FROM members
      UNION ALL SELECT id, name FROM roles
      UNION ALL SELECT id, email FROM invitations
    ) named WHERE id = ANY(${ids}::text[])`;
  const names = new Map(named.map(({ id, name }) => [id, name]));
  return ids.map((id) => names.get(id) ?? null);
});
