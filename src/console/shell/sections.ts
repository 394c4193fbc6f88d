import {
  Activity,
  BookOpen,
  Bot,
  Boxes,
  Braces,
  Building2,
  Cable,
  CalendarClock,
  ChartColumn,
  Inbox,
  KeyRound,
  type LucideIcon,
  Plug,
  ScrollText,
  Settings,
  ShieldCheck,
  Sparkles,
  Users,
  Workflow,
  Wrench,
} from 'lucide-react';
import type { Viewer, Workspace } from './viewer.js';

export interface Section {
  /** Below `/w/ID/` for a section of a workspace, and otherwise below `/`. */
  path: string;
  title: string;
  icon: LucideIcon;
  group: 'Workspace' | 'Capabilities' | 'Administration';
  /** Where a permission has to be held. By default, anywhere. */
  within?: 'workspace' | 'tenant';
  /** Any one of them opens it. Without any, it is open to all. */
  permissions?: string[];
}

const capability = { group: 'Capabilities', permissions: ['capabilities.read'] } satisfies Partial<Section>;
const group = 'Administration';

export const sections: Section[] = [
  {
    path: 'workflows',
    title: 'Workflows',
    icon: Workflow,
    group: 'Workspace',
    within: 'workspace',
    permissions: ['workflows.read', 'runs.start'],
  },
  {
    path: 'runs',
    title: 'Runs',
    icon: Activity,
    group: 'Workspace',
    within: 'workspace',
    permissions: ['runs.read', 'runs.start'],
  },
  {
    path: 'approvals',
    title: 'Approvals',
    icon: Inbox,
    group: 'Workspace',
    permissions: ['approvals.decide', 'approvals.manage'],
  },
  {
    path: 'schedules',
    title: 'Schedules',
    icon: CalendarClock,
    group: 'Workspace',
    within: 'workspace',
    permissions: ['workflows.read', 'schedules.manage'],
  },
  { path: 'tenants', title: 'Tenants', icon: Building2, group, permissions: ['tenants.manage'] },
  { path: 'models', title: 'Models', icon: Sparkles, ...capability },
  { path: 'tools', title: 'Tools', icon: Wrench, ...capability },
  { path: 'mcp-servers', title: 'MCP servers', icon: Plug, ...capability },
  { path: 'connections', title: 'Connections', icon: Cable, ...capability },
  { path: 'agents', title: 'Agents', icon: Bot, ...capability },
  { path: 'knowledge', title: 'Knowledge bases', icon: BookOpen, ...capability },
  {
    path: 'members',
    title: 'Members',
    icon: Users,
    group,
    permissions: ['members.read', 'members.manage', 'roles.grant'],
  },
  { path: 'roles', title: 'Roles', icon: ShieldCheck, group, permissions: ['roles.grant', 'roles.manage'] },
  { path: 'keys', title: 'API keys', icon: KeyRound, group, permissions: ['keys.manage'] },
  {
    path: 'workspaces',
    title: 'Workspaces',
    icon: Boxes,
    group,
    permissions: ['workspaces.create', 'workspaces.manage'],
  },
  { path: 'usage', title: 'Usage', icon: ChartColumn, group, permissions: ['usage.read', 'tenants.manage'] },
  { path: 'audit', title: 'Audit log', icon: ScrollText, group, permissions: ['audit.read', 'tenants.manage'] },
  { path: 'settings', title: 'Settings', icon: Settings, group, within: 'tenant', permissions: ['settings.manage'] },
  { path: 'api', title: 'API explorer', icon: Braces, group },
];

export function isOpenTo({ within, permissions }: Section, viewer: Viewer, workspace: Workspace | undefined): boolean {
  const held = within === 'workspace' ? workspace?.permissions : within ? viewer.tenantPermissions : viewer.permissions;
  return permissions?.some((permission) => held?.includes(permission)) ?? true;
}

export function linkTo({ within, path }: Section, workspace: Workspace | undefined): string {
  return within === 'workspace' ? `/w/${workspace?.id}/${path}` : `/${path}`;
}
