import { AppShell, Burger, Group, Text } from '@mantine/core';
import { useDisclosure, useLocalStorage, useMediaQuery } from '@mantine/hooks';
import { Lock } from 'lucide-react';
import { useEffect } from 'react';
import { Navigate, Outlet, useLocation, useParams } from 'react-router';
import { EmptyState } from '../ui/empty-state.js';
import { Navigation } from './navigation.js';
import { isOpenTo, linkTo, sections } from './sections.js';
import { NoRoles, NoWorkspace, SuspensionBanner } from './standing.js';
import { useViewer } from './viewer.js';

/** What is around every page. It also keeps the viewer out of the sections that their roles do not open. */
export function Frame() {
  const viewer = useViewer();
  const { workspaceId, workflowId, runId } = useParams();
  const { pathname } = useLocation();
  const [opened, { toggle, close }] = useDisclosure();
  const isPhone = useMediaQuery('(max-width: 47.99em)', undefined, { getInitialValueInEffect: false });
  const [lastId, setLastId] = useLocalStorage({
    key: 'weft.workspace',
    defaultValue: '',
    getInitialValueInEffect: false,
    sync: false,
  });
  const named = viewer.workspaces.find(({ id }) => id === workspaceId);
  const workspace = named ?? viewer.workspaces.find(({ id }) => id === lastId) ?? viewer.workspaces[0];
  useEffect(close, [close, pathname]);
  useEffect(() => named && setLastId(named.id), [named, setLastId]);

  const open = sections.filter((section) => isOpenTo(section, viewer, workspace));
  const section = sections.find(({ path }) => path === pathname.split('/')[workspaceId ? 3 : 1]);
  const isStranded = pathname === '/' && viewer.tenant !== null && workspace === undefined;
  if (pathname === '/' && !isStranded && open[0]) return <Navigate to={linkTo(open[0], workspace)} replace />;
  const isShut = (workspaceId !== undefined && !named) || (section !== undefined && !open.includes(section));
  const isNarrow = !isPhone && (workflowId ?? runId) !== undefined;

  return (
    <AppShell
      header={{ height: { base: 48, sm: 0 } }}
      navbar={{ width: isNarrow ? 56 : 228, breakpoint: 'sm', collapsed: { mobile: !opened } }}
      transitionDuration={0}
    >
      <AppShell.Header hiddenFrom="sm">
        <Group h="100%" px="md">
          <Burger opened={opened} onClick={toggle} size="sm" aria-label="Menu" />
          <Text fw={700}>Weft</Text>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar aria-label="Sections" inert={isPhone && !opened}>
        <Navigation sections={open} current={section} workspace={workspace} isNarrow={isNarrow} />
      </AppShell.Navbar>
      <AppShell.Main bg="var(--weft-ground)" h="100dvh" display="flex" style={{ flexDirection: 'column' }}>
        {viewer.tenant?.status === 'SUSPENDED' && <SuspensionBanner />}
        {isStranded && (viewer.permissions.length === 0 ? <NoRoles /> : <NoWorkspace />)}
        {isShut ? (
          <EmptyState icon={Lock} title="This page is not open to you">
            It does not exist, or your roles do not reach it. An admin can change that.
          </EmptyState>
        ) : (
          <Outlet key={workspaceId} />
        )}
      </AppShell.Main>
    </AppShell>
  );
}
