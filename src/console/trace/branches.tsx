import { Badge, Group, Paper, Stack, Text } from '@mantine/core';
import { type Json, isObject } from '../api/json.js';
import type { Details } from './step-details.js';
import classes from './trace.module.css';

const SHOWN_CHARACTERS = 300;

/** Why a branch was taken: each test that was made, with the values that it saw. */
export function Branches({ branches }: { branches: NonNullable<Details['branches']> }) {
  return (
    <Stack gap={6} component="ol" className={classes.steps} aria-label="Tests">
      {branches.map(({ when, values, taken, next }, index) => (
        <Paper key={index} component="li" withBorder p="xs" className={classes.text}>
          <Group justify="space-between" align="flex-start" wrap="nowrap" gap="xs">
            <Text size="xs" fw={600} ff={when === null ? undefined : 'monospace'}>
              {when ?? 'Otherwise'}
            </Text>
            <Badge size="sm" color={taken ? 'teal' : 'gray'} flex="none">
              {taken ? 'Taken' : 'Not taken'}
            </Badge>
          </Group>
          {Object.entries(isObject(values) ? values : {}).map(([path, value]) => (
            <Text key={path} size="xs" ff="monospace">
              {path} = {inShort(value)}
            </Text>
          ))}
          <Text size="xs" c="dimmed">
            {next.length > 0 ? `Leads to ${next.join(', ')}` : 'Leads nowhere'}
          </Text>
        </Paper>
      ))}
    </Stack>
  );
}

function inShort(value: Json): string {
  const text = JSON.stringify(value);
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}
