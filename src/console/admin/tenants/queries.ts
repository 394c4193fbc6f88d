import { graphql } from '../../generated/index.js';

graphql(`
  fragment TenantQuotas on Tenant {
    id
    concurrentRuns
    modelCallsPerMinute
    monthlyTokens
    monthlyCostUsd
    workspaceBudgets {
      workspaceId
      monthlyTokens
      monthlyCostUsd
    }
  }
`);

export const TENANT = graphql(`
  query TenantDetails($id: ID!) {
    tenant(id: $id) {
      ...TenantQuotas
      slug
      name
      status
      createdAt
      suspendedAt
    }
  }
`);

export const TENANTS = graphql(`
  query Tenants($search: String, $status: TenantStatus, $after: String) {
    tenants(search: $search, status: $status, first: 50, after: $after) {
      nodes {
        id
        slug
        name
        status
        createdAt
        monthlyTokens
        monthlyCostUsd
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
