import type { Limits } from '../../base/limits.js';
import type { TenantAccess } from '../../db/database.js';
import type { Knowledge } from '../../nodes/ports/knowledge.js';
import type { Models } from '../../nodes/ports/models.js';
import type { Find } from '../registry/finder.js';
import { OPERATOR, type Transact, knowledgeBaseKind } from './base.js';
import { search } from './search/search.js';

export function knowledgePort(
  find: Find,
  { db, tenantId, limits }: { db: TenantAccess; tenantId: string; limits: Limits },
  modelsOf: (ownerId: string) => Models,
): Knowledge {
  const inSnapshot: Transact = (work) => db.withTenant(tenantId, work, { snapshot: true });
  return {
    async search(name, request, options) {
      const base = await find(knowledgeBaseKind, name);
      return search(
        { inSnapshot, limits, models: modelsOf(base.global ? OPERATOR : tenantId) },
        base,
        request,
        options,
      );
    },
  };
}
