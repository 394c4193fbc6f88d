import { Autocomplete, type AutocompleteProps, Group, Stack, Text } from '@mantine/core';
import { ArrowRight } from 'lucide-react';
import { useCatalog } from '../capabilities/use-catalog.js';
import type { NameMappingInput, ImportOutcomeFragment as Report } from '../generated/graphql.js';
import { ReportSection, kindInWords } from './import-report.js';

interface Props {
  first: Report;
  report: Report;
  names: NameMappingInput[];
  onChange(this: void, names: NameMappingInput[]): void;
}

/** The rows come from the first report, since a later one has the names as they are mapped. */
export function ImportNames({ first, report, names, onChange }: Props) {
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
              <NameInput
                kind={kind}
                size="xs"
                w={220}
                aria-label={`${kindInWords(kind)} ${from} is called`}
                placeholder={from}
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

/** It offers what is registered, but no workflow's key: that is changed to make a copy. */
function NameInput({ kind, ...input }: AutocompleteProps & { kind: string }) {
  const { entries = [] } = useCatalog(kind === 'workflow' ? undefined : kind);
  return <Autocomplete {...input} data={entries.map(({ name }) => name)} />;
}
