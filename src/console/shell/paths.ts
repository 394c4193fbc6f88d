export const paths = {
  workflows: (workspaceId: string) => `/w/${workspaceId}/workflows`,
  workflow: (workspaceId: string, id: string, tab = '') => `/w/${workspaceId}/workflows/${id}${tab && `/${tab}`}`,
  run: (workspaceId: string, id: string) => `/w/${workspaceId}/runs/${id}`,
  approval: (id: string) => `/approvals/${id}`,
};
