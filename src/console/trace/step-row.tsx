import { Badge, Text, ThemeIcon, UnstyledButton } from '@mantine/core';
import { Ban, ChevronRight, CircleCheck, CircleDashed, CircleMinus, CircleX, Clock } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { lookOf } from '../canvas/node-look.js';
import { formatCount, formatDuration, inWords } from '../ui/format.js';
import { colorOfStatus } from '../ui/status-badge.js';
import { StepDetails } from './step-details.js';
import { useTrace } from './trace-context.js';
import classes from './trace.module.css';
import { isOver } from './use-progress.js';
import type { ListedStep } from './use-steps.js';

type Span = { from: number; to: number };

const statusIcons = {
  RUNNING: CircleDashed,
  WAITING: Clock,
  COMPLETED: CircleCheck,
  FAILED: CircleX,
  SKIPPED: CircleMinus,
  TERMINATED: Ban,
};

export function StepRow({ step, span, namesPass }: { step: ListedStep; span?: Span; namesPass?: boolean }) {
  const { nodes, streams, selectedStepId, onSelect } = useTrace();
  const isSelected = step.id === selectedStepId;
  const [isOpen, setOpen] = useState(isSelected);
  const [wasSelected, setWasSelected] = useState(isSelected);
  if (isSelected !== wasSelected) {
    setWasSelected(isSelected);
    if (isSelected) setOpen(true);
  }
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (isSelected) button.current?.scrollIntoView({ block: 'nearest' });
  }, [isSelected]);

  function toggle() {
    setOpen(!isOpen);
    if (!isOpen) onSelect?.(step);
    else if (isSelected) onSelect?.(null);
  }

  const placed = nodes.get(step.nodeId);
  const look = placed && lookOf(placed.type);
  const StatusIcon = statusIcons[step.status];
  const color = `var(--mantine-color-${colorOfStatus(step.status)}-filled)`;
  const stream = isOver(step) ? undefined : streams.get(step.id);
  const remarks = remarksOn(step, namesPass);

  return (
    <li>
      <UnstyledButton
        ref={button}
        className={classes.row}
        aria-expanded={isOpen}
        aria-current={isSelected}
        onClick={toggle}
      >
        <ChevronRight size={14} className={classes.chevron} />
        {look && (
          <ThemeIcon size={20} radius="sm" variant="light" color={step.startedAt ? look.color : 'gray'}>
            <look.icon size={12} />
          </ThemeIcon>
        )}
        <Text component="span" display="block" size="sm" truncate flex={1} c={step.startedAt ? undefined : 'dimmed'}>
          {typeof placed?.node.name === 'string' ? placed.node.name : step.nodeId}{' '}
          <Text span size="xs" c="dimmed">
            {remarks.join(' · ')}
          </Text>
        </Text>
        {(step.mocked || step.reused) && (
          <Badge component="span" size="xs" color={step.mocked ? 'violet' : 'gray'} flex="none">
            {step.mocked ? 'Mocked' : 'Reused'}
          </Badge>
        )}
        {span && <Bar step={step} span={span} color={color} />}
        <Text span size="xs" c="dimmed" w={52} ta="right" flex="none">
          {step.durationMs === null ? inWords(step.status) : formatDuration(step.durationMs)}
        </Text>
        <StatusIcon size={14} color={color} role="img" aria-label={inWords(step.status)} />
      </UnstyledButton>
      {stream && (
        <div className={`${classes.opened} ${classes.text}`}>
          <Text size="xs" c="dimmed">
            {stream.note}
          </Text>
          <Text size="xs">{isOpen ? stream.text : stream.text.slice(-240)}</Text>
        </div>
      )}
      {isOpen && <StepDetails step={step} />}
    </li>
  );
}

function remarksOn({ iteration, visit, passCount, attempts }: ListedStep, namesPass = false): string[] {
  return [
    namesPass && iteration.length > 0 && `pass ${iteration.map((index) => formatCount(index + 1)).join(' › ')}`,
    visit > 1 && `visit ${visit}`,
    passCount > 0 && `${formatCount(passCount)} ${passCount === 1 ? 'pass' : 'passes'}`,
    attempts > 1 && `${attempts} attempts`,
  ].filter((remark) => remark !== false);
}

function Bar({ step, span: { from, to }, color }: { step: ListedStep; span: Span; color: string }) {
  const share = (time: number) => (100 * (time - from)) / Math.max(to - from, 1);
  const start = step.startedAt === null ? undefined : share(Date.parse(step.startedAt));
  const end = step.finishedAt === null ? 100 : share(Date.parse(step.finishedAt));
  return (
    <span className={classes.track}>
      {start !== undefined && (
        <span style={{ left: `min(${start}%, 100% - 3px)`, width: `${end - start}%`, background: color }} />
      )}
    </span>
  );
}
