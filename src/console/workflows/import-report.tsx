import { Badge, Group, ScrollArea, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ImportAction, ImportOutcomeFragment as Report } from '../generated/graphql.js';
import type { Finding } from '../ir/finding.js';
import { FindingLine } from '../ui/finding-line.js';
import { inWords } from '../ui/format.js';

const FORMATS = { IR: 'a workflow', BUNDLE: 'a bundle', DIFY: 'an export from Dify' };

const ACTIONS: Record<ImportAction, { color: string; planned: string; done?: string }> = {
  CREATE: { color: 'teal', planned: 'New', done: 'Created' },
  REPLACE: { color: 'orange', planned: 'To be replaced', done: 'Replaced' },
  UNCHANGED: { color: 'gray', planned: 'Unchanged' },
  KEEP: { color: 'gray', planned: 'Kept as it is here' },
  CONFLICT: { color: 'red', planned: 'Differs from the one here' },
};

export const kindInWords = (kind: string) => (kind === 'mcpServer' ? 'MCP server' : inWords(kind));

interface Props {
  report: Report;
  isDone?: boolean;
  /** The choices, which show what is missing in their own way. */
  children?: ReactNode;
}

export function ImportReport({
  report: { format, changes, missing, obstacles, diagnostics },
  isDone,
  children,
}: Props) {
  return (
    <>
      <Text size="sm" c="dimmed">
        This was read as {FORMATS[format]}. {isDone ? 'It is now a draft.' : 'Nothing has changed yet.'}
      </Text>
      <ReportSection title="Changes">
        {changes.map(({ kind, name, action, versions, cases }) => (
          <Group key={`${kind} ${name}`} justify="space-between" wrap="nowrap">
            <Named kind={kind} name={name} details={[...versions, cases ? `test cases: ${cases}` : null]} />
            <Badge color={ACTIONS[action].color} flex="none">
              {(isDone && ACTIONS[action].done) || ACTIONS[action].planned}
            </Badge>
          </Group>
        ))}
      </ReportSection>
      <Findings title="What stops the import" findings={obstacles} placeOf={() => undefined} />
      {children}
      {isDone && missing.length > 0 && (
        <ReportSection title="Still to be registered">
          {missing.map(({ kind, name, version }, index) => (
            <Named key={index} kind={kind} name={name} details={[version]} />
          ))}
        </ReportSection>
      )}
      <Findings title="Problems in the draft" findings={diagnostics} placeOf={({ nodeId }) => nodeId ?? undefined} />
    </>
  );
}

export function ReportSection({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack gap={6} component="section" aria-label={title}>
      <Text size="sm" fw={600}>
        {title}
      </Text>
      {children}
    </Stack>
  );
}

function Named({ kind, name, details }: { kind: string; name: string; details: (string | null | undefined)[] }) {
  const dimmed = { span: true, inherit: true, c: 'dimmed' };
  return (
    <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
      <Text {...dimmed}>{kindInWords(kind)}</Text> {name} <Text {...dimmed}>{details.filter(Boolean).join(', ')}</Text>
    </Text>
  );
}

interface FindingsProps {
  title: string;
  findings: Finding[];
  placeOf(this: void, finding: Finding): string | undefined;
}

function Findings({ title, findings, placeOf }: FindingsProps) {
  if (findings.length === 0) return null;
  return (
    <ReportSection title={title}>
      <ScrollArea.Autosize mah={220} type="auto" viewportProps={{ tabIndex: 0 }}>
        <Stack gap="xs">
          {findings.map((finding, index) => (
            <FindingLine key={index} finding={finding} place={placeOf(finding)} />
          ))}
        </Stack>
      </ScrollArea.Autosize>
    </ReportSection>
  );
}
