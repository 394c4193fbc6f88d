import { type Row, admins, configurators, members, mutation, unique } from './rows.js';

const password = 'a password of some length';
const anEmail = () => `${unique()}@example.com`;
const aRoleName = () => `role-${unique()}`;
const aMember = async (weft) => (await weft.member('viewer', { workspaceId: weft.workspaceId })).memberId;
const invite = (weft) =>
  weft.mutate('invitationCreate', { email: anEmail(), role: 'viewer' }, 'token invitation { id }');
const aRole = async (weft) =>
  (await weft.mutate('roleCreate', { name: aRoleName(), permissions: ['runs.read'] }, 'role { id }')).role.id;

const forTenantAdmins = { allowed: admins, tenantWide: true };
const forStrangers = { allowed: [], credential: 'none' } as const;
const forMembers = { allowed: [], credential: 'session' } as const;

export const people: Record<string, Row> = {
  member: {
    allowed: configurators,
    shared: true,
    target: aMember,
    request: (id) => [`{ member(id: "${id}") { email grants { role } } }`],
  },
  members: { allowed: configurators, request: () => ['{ members { nodes { id } } }'] },
  roles: { allowed: configurators, request: () => ['{ roles { name } }'] },
  permissions: { allowed: [...members, 'operator'], request: () => ['{ permissions { name } }'] },
  apiKeys: { allowed: admins, request: () => ['{ apiKeys { nodes { id } } }'] },
  invitations: { ...forTenantAdmins, request: () => ['{ invitations { nodes { id } } }'] },
  sessions: { ...forTenantAdmins, request: () => ['{ sessions { nodes { id } } }'] },
  invitationCreate: {
    ...forTenantAdmins,
    request: () => mutation('invitationCreate', { email: anEmail(), role: 'viewer' }),
    audit: 'invitation.created',
  },
  invitationRevoke: {
    ...forTenantAdmins,
    target: async (weft) => (await invite(weft)).invitation.id,
    request: (invitationId) => mutation('invitationRevoke', { invitationId }),
    audit: 'invitation.revoked',
  },
  invitationAccept: {
    ...forStrangers,
    target: async (weft) => (await invite(weft)).token,
    request: (token) => mutation('invitationAccept', { token, name: 'New', password }),
    audit: 'member.joined',
  },
  memberRemove: {
    ...forTenantAdmins,
    target: aMember,
    request: (memberId) => mutation('memberRemove', { memberId }),
    audit: 'member.removed',
  },
  grantCreate: {
    allowed: admins,
    target: async (weft) => `${await aMember(weft)} ${weft.workspaceId}`,
    request(ids) {
      const [memberId, workspaceId] = ids.split(' ');
      return mutation('grantCreate', { memberId, workspaceId, role: 'runner' });
    },
    audit: 'member.roleGranted',
  },
  grantRevoke: {
    allowed: admins,
    target: async (weft) =>
      (await weft.query(`{ member(id: "${await aMember(weft)}") { grants { id } } }`)).member.grants[0].id,
    request: (grantId) => mutation('grantRevoke', { grantId }),
    audit: 'member.roleRevoked',
  },
  signIn: {
    ...forStrangers,
    async target(weft) {
      const member = await weft.member('viewer');
      return JSON.stringify({ tenant: weft.slug, email: member.email, password: member.password });
    },
    request: (input) => mutation('signIn', JSON.parse(input)),
    audit: 'member.signedIn',
  },
  signOut: { ...forMembers, request: () => mutation('signOut', {}), audit: 'member.signedOut' },
  sessionRevoke: {
    ...forTenantAdmins,
    target: async (weft) =>
      (await weft.query(`{ sessions(memberId: "${await aMember(weft)}") { nodes { id } } }`)).sessions.nodes[0].id,
    request: (sessionId) => mutation('sessionRevoke', { sessionId }),
    audit: 'session.revoked',
  },
  passwordChange: {
    ...forMembers,
    request: (_, caller) =>
      mutation('passwordChange', { currentPassword: caller.password ?? '', newPassword: password }),
    audit: 'member.passwordChanged',
  },
  passwordResetCreate: {
    ...forTenantAdmins,
    target: aMember,
    request: (memberId) => mutation('passwordResetCreate', { memberId }),
    audit: 'member.passwordResetIssued',
  },
  passwordReset: {
    ...forStrangers,
    target: async (weft) =>
      (await weft.mutate('passwordResetCreate', { memberId: await aMember(weft) }, 'token')).token,
    request: (token) => mutation('passwordReset', { token, newPassword: password }),
    audit: 'member.passwordReset',
  },
  roleCreate: {
    ...forTenantAdmins,
    request: () => mutation('roleCreate', { name: aRoleName(), permissions: [] }),
    audit: 'role.created',
  },
  roleUpdate: {
    ...forTenantAdmins,
    target: aRole,
    request: (roleId) => mutation('roleUpdate', { roleId, permissions: ['runs.start'] }),
    audit: 'role.updated',
  },
  roleDelete: {
    ...forTenantAdmins,
    target: aRole,
    request: (roleId) => mutation('roleDelete', { roleId }),
    audit: 'role.deleted',
  },
};
