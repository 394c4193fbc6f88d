import { type ReactNode, createContext, use } from 'react';
import { useRead } from '../../api/use-read.js';
import type { RoleCatalogQuery } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { Loaded } from '../../ui/loaded.js';

const CATALOG = graphql(`
  query RoleCatalog {
    roles {
      id
      name
      description
      permissions
    }
    permissions {
      name
      description
      tenantWide
    }
  }
`);

export type Role = RoleCatalogQuery['roles'][number];

const Catalog = createContext<(RoleCatalogQuery & { reload(this: void): void }) | null>(null);

/** Reads the tenant's roles for `useGranting`. */
export function WithRoles({ children }: { children: ReactNode }) {
  const reading = useRead(CATALOG, {});
  return (
    <Loaded reading={reading}>
      {(data) => <Catalog value={{ ...data, reload: reading.reload }}>{children}</Catalog>}
    </Loaded>
  );
}

/** Nobody gives, or takes away, what they do not hold as widely. A workspace id of null is the whole tenant. */
export function useGranting() {
  const catalog = use(Catalog)!;
  const { tenantPermissions, workspaces } = useViewer();
  const tenantWide = new Set(catalog.permissions.filter((each) => each.tenantWide).map(({ name }) => name));

  function may(permission: string, workspaceId: string | null): boolean {
    const held =
      workspaceId === null ? tenantPermissions : workspaces.find(({ id }) => id === workspaceId)?.permissions;
    return held?.includes(permission) ?? false;
  }

  function holds(role: string, workspaceId: string | null): boolean {
    const permissions = catalog.roles.find(({ name }) => name === role)?.permissions ?? [];
    return permissions.every((each) => (workspaceId !== null && tenantWide.has(each)) || may(each, workspaceId));
  }

  /** Where the viewer may give roles by this permission, and which. */
  function offers(permission: string) {
    return [{ id: null, name: 'Whole tenant' }, ...workspaces]
      .filter(({ id }) => may(permission, id))
      .map(({ id, name }) => ({ id, name, roles: catalog.roles.filter((role) => holds(role.name, id)) }))
      .filter(({ roles }) => roles.length > 0);
  }

  return { ...catalog, may, holds, offers };
}
