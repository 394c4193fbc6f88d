import { Navigate, type RouteObject } from 'react-router';
import { Loading } from '../ui/loaded.js';
import { Broken, NotFound } from './dead-ends.js';
import { Root } from './root.js';
import { SignedIn } from './signed-in.js';

export const routes: RouteObject[] = [
  {
    Component: Root,
    ErrorBoundary: Broken,
    HydrateFallback: Loading,
    children: [
      { path: 'sign-in', lazy: { Component: async () => (await import('../sign-in/sign-in-page.js')).SignInPage } },
      { path: 'join', lazy: { Component: async () => (await import('../sign-in/join-page.js')).JoinPage } },
      { path: 'reset', lazy: { Component: async () => (await import('../sign-in/reset-page.js')).ResetPage } },
      {
        path: 'sso/:tenant',
        lazy: { Component: async () => (await import('../sign-in/single-sign-on-page.js')).SingleSignOnPage },
      },
      {
        Component: SignedIn,
        children: [
          {
            ErrorBoundary: Broken,
            children: [
              { index: true, element: null },
              {
                path: 'w/:workspaceId',
                children: [
                  { index: true, element: <Navigate to="workflows" replace /> },
                  {
                    path: 'workflows',
                    lazy: { Component: async () => (await import('../workflows/workflows-page.js')).WorkflowsPage },
                  },
                  {
                    path: 'workflows/:workflowId',
                    lazy: { Component: async () => (await import('../workflows/workflow-frame.js')).WorkflowFrame },
                    children: [
                      {
                        index: true,
                        lazy: { Component: async () => (await import('../editor/editor-page.js')).EditorPage },
                      },
                      {
                        path: 'runs',
                        lazy: { Component: async () => (await import('../runs/runs-page.js')).RunsPage },
                      },
                      {
                        path: 'chat/:conversationId?',
                        lazy: { Component: async () => (await import('../testing/chat-page.js')).ChatPage },
                      },
                      {
                        path: 'cases',
                        lazy: { Component: async () => (await import('../release/cases-page.js')).CasesPage },
                      },
                      {
                        path: 'versions',
                        lazy: { Component: async () => (await import('../release/versions-page.js')).VersionsPage },
                      },
                      {
                        path: 'insights',
                        lazy: { Component: async () => (await import('../insights/insights-page.js')).InsightsPage },
                      },
                      {
                        path: 'schedules',
                        lazy: { Component: async () => (await import('../schedules/schedules-page.js')).SchedulesPage },
                      },
                    ],
                  },
                  { path: 'runs', lazy: { Component: async () => (await import('../runs/runs-page.js')).RunsPage } },
                  {
                    path: 'runs/:runId',
                    lazy: { Component: async () => (await import('../trace/run-page.js')).RunPage },
                  },
                  {
                    path: 'schedules',
                    lazy: { Component: async () => (await import('../schedules/schedules-page.js')).SchedulesPage },
                  },
                ],
              },
              {
                path: 'approvals/:approvalId?',
                lazy: { Component: async () => (await import('../approvals/approvals-page.js')).ApprovalsPage },
              },
              {
                path: 'models',
                lazy: { Component: async () => (await import('../capabilities/models-page.js')).ModelsPage },
              },
              {
                path: 'tools',
                lazy: { Component: async () => (await import('../capabilities/tools-page.js')).ToolsPage },
              },
              {
                path: 'mcp-servers',
                lazy: { Component: async () => (await import('../capabilities/mcp-servers-page.js')).McpServersPage },
              },
              {
                path: 'connections',
                lazy: { Component: async () => (await import('../capabilities/connections-page.js')).ConnectionsPage },
              },
              {
                path: 'agents',
                lazy: { Component: async () => (await import('../capabilities/agents-page.js')).AgentsPage },
              },
              {
                path: 'knowledge',
                lazy: { Component: async () => (await import('../knowledge/bases-page.js')).BasesPage },
              },
              {
                path: 'knowledge/:baseId',
                lazy: { Component: async () => (await import('../knowledge/base-page.js')).BasePage },
              },
              {
                path: 'members',
                lazy: { Component: async () => (await import('../admin/members-page.js')).MembersPage },
              },
              { path: 'roles', lazy: { Component: async () => (await import('../admin/roles-page.js')).RolesPage } },
              { path: 'keys', lazy: { Component: async () => (await import('../admin/keys-page.js')).KeysPage } },
              {
                path: 'workspaces',
                lazy: { Component: async () => (await import('../admin/workspaces-page.js')).WorkspacesPage },
              },
              { path: 'usage', lazy: { Component: async () => (await import('../admin/usage-page.js')).UsagePage } },
              { path: 'audit', lazy: { Component: async () => (await import('../admin/audit-page.js')).AuditPage } },
              {
                path: 'settings',
                lazy: { Component: async () => (await import('../admin/settings-page.js')).SettingsPage },
              },
              {
                path: 'tenants',
                lazy: { Component: async () => (await import('../admin/tenants-page.js')).TenantsPage },
              },
              {
                path: 'account',
                lazy: { Component: async () => (await import('../admin/account-page.js')).AccountPage },
              },
              {
                path: 'api',
                lazy: { Component: async () => (await import('../explorer/explorer-page.js')).ExplorerPage },
              },
              { path: '*', Component: NotFound },
            ],
          },
        ],
      },
    ],
  },
];
