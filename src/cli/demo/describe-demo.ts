import type { JsonObject } from '../../base/json.js';
import { SLUG } from './sign-in.js';
import type { Demo } from './start-demo.js';

const RUN_FIELDS = 'id status output error { message } pendingApprovals { id title } steps { nodes { nodeId status } }';
const START = `mutation($input: RunStartInput!) { runStart(input: $input) { run { ${RUN_FIELDS} } userErrors { message } } }`;

/** The lines that tell a newcomer how to sign in and finish a first run. */
export function describeDemo({ key, members, workspaceId, shopUrl, examples }: Demo, url: string): string[] {
  // Nothing here holds a single quote, so the shell's quoting is enough.
  const curl = (start: JsonObject) => [
    `curl -w '\\n' '${url}/graphql' -H 'Content-Type: application/json' \\`,
    `  -H 'Authorization: Bearer ${key}' \\`,
    `  -d '${JSON.stringify({ query: START, variables: { input: { ...start, waitMs: 60_000 } } })}'`,
  ];
  return [
    '',
    'Sign in to the demo',
    `  Console    ${url}/sign-in?tenant=${SLUG}`,
    `  Tenant     ${SLUG}`,
    ...(members.emails.length > 0
      ? [`  Email      ${members.emails.join(', ')}`, `  Password   ${members.password}`]
      : []),
    '',
    'Or use its API',
    `  API        ${url}/graphql`,
    `  Admin key  ${key}`,
    `  Workspace  ${workspaceId}`,
    `  Shop       ${shopUrl}/refunds`,
    ...examples.flatMap(({ title, start }) => ['', `# ${title}.`, ...curl(start)]),
    '',
  ];
}
