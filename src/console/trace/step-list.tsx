import { Button, Text } from '@mantine/core';
import type { Pages } from '../api/use-pages.js';
import { Loaded } from '../ui/loaded.js';
import { StepRow } from './step-row.js';
import classes from './trace.module.css';
import { useNow } from './use-now.js';
import { isOver } from './use-progress.js';
import type { ListedStep } from './use-steps.js';

interface Props {
  label: string;
  pages: Pages<ListedStep>;
  /** For steps that are not shown inside their pass. */
  namesPasses?: boolean;
}

/** Its bars share one scale, from the first start to the last finish in the list. */
export function StepList({ label, pages, namesPasses }: Props) {
  const steps = pages.data ?? [];
  const now = useNow(!steps.every(isOver));
  const times = steps.flatMap(({ startedAt, finishedAt }) =>
    startedAt ? [Date.parse(startedAt), finishedAt ? Date.parse(finishedAt) : now] : [],
  );
  const span = { from: Math.min(...times), to: Math.max(...times) };

  return (
    <Loaded reading={pages}>
      {() => (
        <div>
          <ol className={classes.steps} aria-label={label}>
            {steps.map((step) => (
              <StepRow key={step.id} step={step} span={span} namesPass={namesPasses} />
            ))}
          </ol>
          {steps.length === 0 && (
            <Text size="sm" c="dimmed" p="xs">
              There are no steps here.
            </Text>
          )}
          {pages.more && (
            <Button variant="subtle" size="xs" fullWidth onClick={pages.more}>
              Show more steps
            </Button>
          )}
        </div>
      )}
    </Loaded>
  );
}
