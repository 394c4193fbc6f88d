import { Badge, Button, Group, Paper, Select, Stack, Text, TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { useRead } from '../api/use-read.js';
import type { BaseFactsFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { EmptyState } from '../ui/empty-state.js';
import { Loaded } from '../ui/loaded.js';
import { searchedBy } from './base-kind.js';

const SEARCH = graphql(`
  query SearchKnowledge($id: ID!, $query: String!, $topK: Int!) {
    knowledgeSearch(knowledgeBaseId: $id, query: $query, topK: $topK) {
      documentId
      documentName
      position
      text
      score
    }
  }
`);

const SIZES = ['4', '10', '25', '100'];

export function SearchBox({ base }: { base: BaseFactsFragment }) {
  const [params, setParams] = useSearchParams();
  const query = params.get('query') ?? '';
  const top = SIZES.find((size) => size === params.get('top')) ?? '4';
  const [typed, setTyped] = useState(query);
  const reading = useRead(SEARCH, query ? { id: base.id, query, topK: Number(top) } : null);

  function search(size: string) {
    if (typed.trim() !== query || size !== top)
      setParams({ tab: 'search', query: typed.trim(), top: size }, { replace: true });
    else if (query) reading.reload();
  }

  return (
    <Stack>
      <form role="search" onSubmit={(event) => (event.preventDefault(), search(top))}>
        <Group gap="xs">
          <TextInput
            type="search"
            aria-label="Query"
            placeholder="Ask as a workflow would"
            flex="1 1 240px"
            leftSection={<Search size={16} />}
            value={typed}
            onChange={({ currentTarget }) => setTyped(currentTarget.value)}
          />
          <Select
            aria-label="Hits"
            w={120}
            allowDeselect={false}
            data={SIZES.map((value) => ({ value, label: `Best ${value}` }))}
            value={top}
            onChange={(size) => search(size!)}
          />
          <Button type="submit" loading={reading.loading}>
            Search
          </Button>
        </Group>
      </form>
      <Text size="xs" c="dimmed">
        Searched by: {searchedBy(base)}. A higher score is a better match.
      </Text>
      {query && (
        <Loaded reading={reading}>
          {({ knowledgeSearch: hits }) =>
            hits?.length
              ? hits.map(({ documentId, documentName, position, text, score }) => (
                  <Paper key={`${documentId} ${position}`} component="article" withBorder p="md">
                    <Group gap="xs" mb={6}>
                      <Text size="sm" fw={600}>
                        {documentName}
                      </Text>
                      <Text size="xs" c="dimmed" flex={1}>
                        Chunk {position + 1}
                      </Text>
                      <Badge>Score {score.toPrecision(3)}</Badge>
                    </Group>
                    <Text size="sm" style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
                      {text}
                    </Text>
                  </Paper>
                ))
              : !reading.error && <EmptyState icon={Search} title="Nothing was found" />
          }
        </Loaded>
      )}
    </Stack>
  );
}
