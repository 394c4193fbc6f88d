import { Badge } from '@mantine/core';
import { inWords } from './format.js';

const statusesByColor = {
  teal: ['COMPLETED', 'APPROVED', 'ACTIVE', 'INDEXED', 'STARTED'],
  red: ['FAILED', 'REJECTED', 'REFUSED', 'SUSPENDED'],
  blue: ['RUNNING', 'PENDING'],
  orange: ['WAITING', 'OPEN', 'OVERDUE', 'UNANSWERED'],
};

export function colorOfStatus(status: string): string {
  return Object.entries(statusesByColor).find(([, statuses]) => statuses.includes(status))?.[0] ?? 'gray';
}

export function StatusBadge({ status }: { status: string }) {
  return (
    <Badge color={colorOfStatus(status)} miw="fit-content">
      {inWords(status)}
    </Badge>
  );
}
