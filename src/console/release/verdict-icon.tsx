import { Loader } from '@mantine/core';
import { CircleCheck, CircleDashed, CircleX, Info, TriangleAlert } from 'lucide-react';

const looks = {
  good: { Icon: CircleCheck, color: 'teal', label: 'Passed' },
  bad: { Icon: CircleX, color: 'red', label: 'Failed' },
  doubtful: { Icon: TriangleAlert, color: 'orange', label: 'Warning' },
  plain: { Icon: Info, color: 'blue', label: 'Note' },
  none: { Icon: CircleDashed, color: 'gray', label: 'Not run' },
};

export type Verdict = keyof typeof looks | 'busy';

export function VerdictIcon({ verdict }: { verdict: Verdict }) {
  if (verdict === 'busy') return <Loader size={18} flex="none" role="img" aria-label="Checking" />;
  const { Icon, color, label } = looks[verdict];
  return (
    <Icon
      size={18}
      role="img"
      aria-label={label}
      style={{ flex: 'none', color: `var(--mantine-color-${color}-text)` }}
    />
  );
}
