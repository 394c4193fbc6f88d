import { Button, Code, Paper, Stack, Text } from '@mantine/core';
import { ExternalLink } from 'lucide-react';
import { Page } from '../ui/page.js';

const endpoint = `${location.origin}/graphql`;

const facts = [
  { title: 'Queries and mutations', text: `POST ${endpoint}` },
  { title: 'Subscriptions, by graphql-ws', text: endpoint.replace(/^http/, 'ws') },
  {
    title: 'From a program, with an API key',
    text: `curl ${endpoint} \\\n  -H "Authorization: Bearer $KEY" -H 'Content-Type: application/json' \\\n  -d '{"query": "{ viewer { permissions } }"}'`,
  },
];

/** GraphiQL is a document of its own, since its editor needs styles that the console's policy refuses. */
export function ExplorerPage() {
  return (
    <Page
      title="API explorer"
      description="All that this console does, it does through the GraphQL API."
      actions={
        <Button component="a" href="/explorer" target="_blank" rightSection={<ExternalLink size={16} />}>
          Open GraphiQL
        </Button>
      }
    >
      <Paper withBorder p="lg">
        <Stack>
          <Text size="sm">
            GraphiQL shows the schema with its descriptions, and runs queries, mutations and subscriptions. It acts as
            you, on real data.
          </Text>
          {facts.map(({ title, text }) => (
            <div key={title}>
              <Text size="sm" fw={500} mb={4}>
                {title}
              </Text>
              <Code block>{text}</Code>
            </div>
          ))}
        </Stack>
      </Paper>
    </Page>
  );
}
