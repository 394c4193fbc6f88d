import { Navigate, useLocation } from 'react-router';
import { hasSignedOutHere, useCredential } from '../api/credential.js';
import { useAllPages } from '../api/use-all-pages.js';
import { usePages } from '../api/use-pages.js';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { Loaded } from '../ui/loaded.js';
import { Frame } from './frame.js';
import { VIEWER, type Viewer, ViewerContext } from './viewer.js';

const WORKSPACES = graphql(`
  query ViewerWorkspaces($after: String) {
    workspaces(first: 500, after: $after) {
      nodes {
        id
        name
        permissions
        deleting
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

export function SignedIn() {
  const { pathname, search } = useLocation();
  const credential = useCredential();
  const reading = useRead(VIEWER, credential === null ? null : {});
  const from = hasSignedOutHere() ? '/' : pathname + search;
  if (credential === null) return <Navigate to="/sign-in" state={{ from }} replace />;
  return (
    <Loaded reading={reading}>
      {({ viewer }) =>
        viewer.tenant && viewer.permissions.length > 0 ? (
          <WithWorkspaces viewer={viewer} reload={reading.reload} />
        ) : (
          <ViewerContext value={{ ...viewer, workspaces: [], reload: reading.reload }}>
            <Frame />
          </ViewerContext>
        )
      }
    </Loaded>
  );
}

function WithWorkspaces({
  viewer,
  reload,
}: {
  viewer: Omit<Viewer, 'workspaces' | 'reload'>;
  reload(this: void): void;
}) {
  const pages = useAllPages(usePages(WORKSPACES, {}, (data) => data.workspaces));
  return (
    <Loaded reading={pages}>
      {(all) => (
        <ViewerContext
          value={{
            ...viewer,
            workspaces: all.filter(({ deleting }) => !deleting).toSorted((a, b) => a.name.localeCompare(b.name)),
            reload: () => (reload(), pages.reload()),
          }}
        >
          <Frame />
        </ViewerContext>
      )}
    </Loaded>
  );
}
