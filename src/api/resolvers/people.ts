import { createApiKey, listApiKeys, revokeApiKey } from '../../features/keys/keys.js';
import { rotateApiKey } from '../../features/keys/rotate.js';
import { createGrant, loadGrants, readScope, revokeGrant } from '../../features/members/grants.js';
import {
  acceptInvitation,
  createInvitation,
  listInvitations,
  revokeInvitation,
} from '../../features/members/invitations.js';
import { findMember, listMembers, loadMember } from '../../features/members/members.js';
import { changePassword, issuePasswordReset, resetPassword } from '../../features/members/passwords.js';
import { removeMember } from '../../features/members/remove-member.js';
import { loadPrincipal } from '../../features/principals.js';
import { createRole, deleteRole, listPermissions, listRoles, updateRole } from '../../features/roles/roles.js';
import { listSessions, revokeSession, signOut } from '../../features/members/sessions.js';
import { signIn } from '../../features/members/sign-in.js';
import { permissionsIn, readViewer } from '../../features/tenants/viewer.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const people: Resolvers = {
  Query: {
    viewer: (_, __, ctx) => readViewer(ctx),
    member: (_, { id }, ctx) => findMember(ctx, id),
    members: (_, filter, ctx) => listMembers(ctx, filter),
    invitations: (_, page, ctx) => listInvitations(ctx, page),
    sessions: (_, filter, ctx) => listSessions(ctx, filter),
    apiKeys: (_, filter, ctx) => listApiKeys(ctx, filter),
    roles: (_, __, ctx) => listRoles(ctx),
    permissions: (_, __, ctx) => listPermissions(ctx),
  },
  Mutation: {
    apiKeyCreate: (_, { input }, ctx) => payloadOf(createApiKey(ctx, input)),
    apiKeyRotate: (_, { input }, ctx) => payloadOf(rotateApiKey(ctx, input)),
    apiKeyRevoke: (_, { input }, ctx) => payload('apiKey', revokeApiKey(ctx, input)),
    invitationCreate: (_, { input }, ctx) => payloadOf(createInvitation(ctx, input)),
    invitationRevoke: (_, { input }, ctx) => payload('invitation', revokeInvitation(ctx, input)),
    invitationAccept: (_, { input }, ctx) => payloadOf(acceptInvitation(ctx, input)),
    memberRemove: (_, { input }, ctx) => payload('member', removeMember(ctx, input)),
    grantCreate: (_, { input }, ctx) => payloadOf(createGrant(ctx, input)),
    grantRevoke: (_, { input }, ctx) => payload('member', revokeGrant(ctx, input)),
    signIn: (_, { input }, ctx) => payloadOf(signIn(ctx, input)),
    signOut: (_, { input }, ctx) => payloadOf(signOut(ctx, input)),
    sessionRevoke: (_, { input }, ctx) => payload('session', revokeSession(ctx, input)),
    passwordChange: (_, { input }, ctx) => payload('member', changePassword(ctx, input)),
    passwordResetCreate: (_, { input }, ctx) => payloadOf(issuePasswordReset(ctx, input)),
    passwordReset: (_, { input }, ctx) => payloadOf(resetPassword(ctx, input)),
    roleCreate: (_, { input }, ctx) => payload('role', createRole(ctx, input)),
    roleUpdate: (_, { input }, ctx) => payload('role', updateRole(ctx, input)),
    roleDelete: (_, { input }, ctx) => payload('role', deleteRole(ctx, input)),
  },
  Viewer: {
    principal: ({ id }, _, ctx) => loadPrincipal(ctx, id),
    member: ({ memberId }, _, ctx) => (memberId === null ? null : loadMember(ctx, memberId)),
  },
  Member: {
    grants: ({ id }, _, ctx) => loadGrants(ctx, id),
    hasPassword: ({ passwordHash }) => passwordHash !== null,
  },
  Grant: {
    workspace: (grant, _, ctx) => readScope(ctx, grant),
  },
  Invitation: {
    workspace: (invitation, _, ctx) => readScope(ctx, invitation),
    invitedBy: ({ invitedBy }, _, ctx) => loadPrincipal(ctx, invitedBy),
  },
  Session: {
    member: ({ memberId }, _, ctx) => loadMember(ctx, memberId),
    current: ({ id }, _, ctx) => id === ctx.actor.credentialId,
  },
  ApiKey: {
    workspace: (key, _, ctx) => readScope(ctx, key),
    createdBy: ({ createdBy }, _, ctx) => loadPrincipal(ctx, createdBy),
  },
  Workspace: {
    permissions: ({ id }, _, ctx) => permissionsIn(ctx, id),
  },
  Run: {
    startedBy: ({ startedBy }, _, ctx) => loadPrincipal(ctx, startedBy),
  },
  WorkflowVersion: {
    publishedBy: ({ publishedBy }, _, ctx) => loadPrincipal(ctx, publishedBy),
  },
};
