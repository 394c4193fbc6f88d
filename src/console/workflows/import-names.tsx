import { Autocomplete, Group, Stack, Text } from '@mantine/core';
import { ArrowRight } from 'lucide-react';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import type { NameMappingInput, ImportOutcomeFragment as Report } from '../generated/graphql.js';
import { useViewer } from '../shell/viewer.js';
import { ReportSection, kindInWords } from './import-report.js';

const REGISTERED = graphql(`
  query ImportTargets {
    model: models(first: 100) {
      nodes {
        name
      }
    }
    tool: tools(first: 100) {
      nodes {
        name
      }
    }
    mcpServer: mcpServers(first: 100) {
      nodes {
        name
      }
    }
    connection: connections(first: 100) {
      nodes {
        name
      }
    }
    knowledgeBase: knowledgeBases(first: 100) {
      nodes {
        name
      }
    }
    agent: agents(first: 100) {
      nodes {
        name
      }
    }
  }
`);

interface Props {
  first: Report;
  report: Report;
  names: NameMappingInput[];
  onChange(this: void, names: NameMappingInput[]): void;
}

/** The rows come from the first report, since a later one has the names as they are mapped. */
export function ImportNames({ first, report, names, onChange }: Props) {
  const mayList = useViewer().permissions.includes('capabilities.read') && first.missing.length > 0;
  const registered = new Map(Object.entries(useRead(REGISTERED, mayList ? {} : null).data ?? {}));
  const [own, ...children] = first.changes;
  const listed = [...(own ? [own] : []), ...children.filter(({ action }) => action === 'CONFLICT'), ...first.missing];
  const rows = new Map(listed.map((row) => [`${row.kind} ${row.name}`, row]));

  return (
    <ReportSection title="Names">
      <Text size="xs" c="dimmed">
        Give the workflow another key to import it as a copy. Point what is missing at something that exists here, or
        register it later.
      </Text>
      <Stack gap={6}>
        {[...rows].map(([id, { kind, name: from }]) => {
          const mapping = names.find((other) => other.kind === kind && other.from === from);
          const name = mapping?.to.trim() || from;
          const isMissing = report.missing.some((other) => other.kind === kind && other.name === name);
          return (
            <Group key={id} gap="xs" wrap="nowrap">
              <Text size="sm" flex={1} truncate>
                <Text span inherit c="dimmed">
                  {kindInWords(kind)}
                </Text>{' '}
                {from}
              </Text>
              <Text size="xs" c="orange" fw={600}>
                {isMissing && 'Missing'}
              </Text>
              <ArrowRight size={14} />
              <Autocomplete
                size="xs"
                w={220}
                aria-label={`${kindInWords(kind)} ${from} is called`}
                placeholder={from}
                data={[...new Set(registered.get(kind)?.nodes.map((one) => one.name))]}
                value={mapping?.to ?? ''}
                onChange={(to) => onChange([...names.filter((other) => other !== mapping), { kind, from, to }])}
              />
            </Group>
          );
        })}
      </Stack>
    </ReportSection>
  );
}
