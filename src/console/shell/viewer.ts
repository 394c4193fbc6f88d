import { createContext, use } from 'react';
import { useParams } from 'react-router';
import { graphql } from '../generated/index.js';
import type { ViewerQuery } from '../generated/graphql.js';

export const VIEWER = graphql(`
  query Viewer {
    viewer {
      principal {
        id
        kind
        name
      }
      member {
        id
        email
        name
        hasPassword
      }
      tenant {
        id
        slug
        name
        status
      }
      permissions
      tenantPermissions
    }
  }
`);

export interface Workspace {
  id: string;
  name: string;
  permissions: string[];
}

export type Viewer = ViewerQuery['viewer'] & {
  workspaces: Workspace[];
  /** Call it after changing a workspace, the tenant or the viewer's own roles. */
  reload(this: void): void;
};

export const ViewerContext = createContext<Viewer | null>(null);

export function useViewer(): Viewer {
  return use(ViewerContext)!;
}

/** The workspace in the page's address, and whether the viewer has a permission there. */
export function useWorkspace(): Workspace & { may(this: void, permission: string): boolean } {
  const { workspaceId } = useParams();
  const workspace = useViewer().workspaces.find(({ id }) => id === workspaceId)!;
  return { ...workspace, may: (permission) => workspace.permissions.includes(permission) };
}
