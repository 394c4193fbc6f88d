import type { CodegenConfig } from '@graphql-codegen/cli';

const from = (file: string, type: string) => `../../features/${file}.js#${type}`;

const config: CodegenConfig = {
  schema: 'schema.graphql',
  importExtension: '.js',
  generates: {
    'src/api/generated/resolvers.ts': {
      plugins: ['typescript', 'typescript-resolvers'],
      config: {
        useTypeImports: true,
        enumsAsTypes: true,
        contextType: from('context', 'RequestContext'),
        scalars: { JSON: '../../base/json.js#Json', DateTime: 'Date' },
        // What a resolver returns for each type, and so what the resolvers of that type's fields are given.
        mapperTypeSuffix: 'Source',
        mappers: {
          Viewer: from('tenants/viewer', 'Viewer'),
          Member: from('members/members', 'Member'),
          Grant: from('members/grants', 'MemberGrant'),
          Invitation: from('members/invitations', 'Invitation'),
          Session: from('members/sessions', 'Session'),
          Role: from('roles/roles', 'Role'),
          ApiKey: from('keys/keys', 'ApiKey'),
          Tenant: from('tenants/tenants', 'Tenant'),
          AuditEntry: from('audit/audit-log', 'AuditEntry'),
          Workspace: from('workspaces/workspaces', 'Workspace'),
          OidcProvider: from('single-sign-on/provider', 'Provider'),
          GroupMapping: from('single-sign-on/provider', 'GroupMapping'),
          Model: from('capabilities/models', 'Model'),
          Tool: from('capabilities/tools', 'Tool'),
          KnowledgeBase: from('knowledge/bases', 'KnowledgeBase'),
          Document: from('knowledge/documents', 'Document'),
          Connection: from('capabilities/connections', 'Connection'),
          McpServer: from('capabilities/mcp-servers', 'McpServer'),
          Agent: from('agents/agents', 'Agent'),
          Workflow: from('workflows/workflows', 'Workflow'),
          Draft: from('workflows/drafts', 'Draft'),
          WorkflowVersion: from('workflows/versions', 'Version'),
          Canary: from('releases/canary', 'Canary'),
          Run: from('runs/runs', 'Run'),
          Insights: from('insights/insights', 'Window'),
          Schedule: from('schedules/schedules', 'Schedule'),
          Step: from('runs/steps', 'Step'),
          Case: from('cases/cases', 'SavedCase'),
          CaseResult: from('cases/run-cases', 'CaseResult'),
          Rehearsal: from('cases/run-cases', 'Rehearsal'),
          RehearsedStep: from('cases/run-cases', 'RehearsedStep'),
          Conversation: from('chat/conversations', 'Conversation'),
          Message: from('chat/messages', 'Message'),
          RunEvent: from('runs/follow-run', 'RunEvent'),
          Approval: from('approvals/approvals', 'Approval'),
          ApprovalAssignees: from('approvals/contents', 'ApprovalAssignees'),
          Decision: from('approvals/contents', 'Decision'),
        },
      },
    },
  },
};

export default config;
