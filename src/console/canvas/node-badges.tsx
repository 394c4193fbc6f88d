import { Stack, Text, Tooltip } from '@mantine/core';
import { Ban, Check, CircleAlert, Hourglass, LoaderCircle, SkipForward, TriangleAlert, X } from 'lucide-react';
import type { Finding } from '../ir/finding.js';
import { formatCount, formatDuration, inWords } from '../ui/format.js';
import { Message } from '../ui/message.js';
import { colorOfStatus } from '../ui/status-badge.js';
import type { Light } from './lights.js';
import classes from './node-card.module.css';

const MOST_SHOWN = 5;
const ICONS = {
  RUNNING: LoaderCircle,
  WAITING: Hourglass,
  COMPLETED: Check,
  FAILED: X,
  SKIPPED: SkipForward,
  TERMINATED: Ban,
};

const tinted = (color: string) => ({
  color: `light-dark(var(--mantine-color-${color}-light-color), var(--mantine-color-${color}-4))`,
});

export function LightBadge({ light: { status, steps, durationMs }, repeats }: { light: Light; repeats: boolean }) {
  const Icon = ICONS[status];
  const words = status === 'COMPLETED' && durationMs !== undefined ? formatDuration(durationMs) : inWords(status);
  const isCounted = steps > 1 || (repeats && status !== 'SKIPPED');
  return (
    <span className={classes.badge} style={tinted(colorOfStatus(status))}>
      <Icon
        size={12}
        role="img"
        aria-label={inWords(status)}
        className={status === 'RUNNING' ? classes.spinning : undefined}
      />
      {words}
      {isCounted && <span title="Steps">· ×{formatCount(steps)}</span>}
    </span>
  );
}

export function FindingsBadge({ findings }: { findings: Finding[] }) {
  const isError = findings.some(({ severity }) => severity === 'ERROR');
  const Icon = isError ? CircleAlert : TriangleAlert;
  const shown = findings.slice(0, MOST_SHOWN);
  const messages = (
    <Stack gap={6}>
      {shown.map(({ message, hint }, index) => (
        <Text key={index} size="xs">
          <Message text={message} />{' '}
          <Text span inherit opacity={0.75}>
            <Message text={hint} />
          </Text>
        </Text>
      ))}
      {findings.length > shown.length && <Text size="xs">And {findings.length - shown.length} more.</Text>}
    </Stack>
  );
  const count = `${findings.length} ${findings.length === 1 ? 'problem' : 'problems'}`;
  return (
    <Tooltip label={messages} multiline maw={320} openDelay={100}>
      <span
        className={classes.badge}
        style={tinted(isError ? 'red' : 'orange')}
        tabIndex={0}
        role="img"
        aria-label={`${count}: ${shown.map(({ message }) => message).join(' ')}`}
      >
        <Icon size={12} />
        {findings.length}
      </span>
    </Tooltip>
  );
}
