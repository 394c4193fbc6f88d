import { readFileSync } from 'node:fs';
import { makeExecutableSchema } from '@graphql-tools/schema';
import type { GraphQLSchema } from 'graphql';
import { agents } from './resolvers/agents.js';
import { approvals } from './resolvers/approvals.js';
import { bundles } from './resolvers/bundles.js';
import { cases } from './resolvers/cases.js';
import { chat } from './resolvers/chat.js';
import { connections } from './resolvers/connections.js';
import { insights } from './resolvers/insights.js';
import { debugging } from './resolvers/debugging.js';
import { knowledge } from './resolvers/knowledge.js';
import { mcpServers } from './resolvers/mcp-servers.js';
import { models } from './resolvers/models.js';
import { people } from './resolvers/people.js';
import { quotas } from './resolvers/quotas.js';
import { releases } from './resolvers/releases.js';
import { runs } from './resolvers/runs.js';
import { schedules } from './resolvers/schedules.js';
import { singleSignOn } from './resolvers/single-sign-on.js';
import { steps } from './resolvers/steps.js';
import { tenants } from './resolvers/tenants.js';
import { tools } from './resolvers/tools.js';
import { workflows } from './resolvers/workflows.js';
import { scalars } from './scalars.js';

export function createSchema(): GraphQLSchema {
  return makeExecutableSchema({
    typeDefs: readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'),
    resolvers: [
      scalars,
      agents,
      tenants,
      people,
      singleSignOn,
      quotas,
      models,
      knowledge,
      tools,
      mcpServers,
      connections,
      workflows,
      bundles,
      releases,
      runs,
      insights,
      schedules,
      steps,
      debugging,
      cases,
      chat,
      approvals,
    ],
  });
}
