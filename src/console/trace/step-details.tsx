import { Stack, Tabs, Text } from '@mantine/core';
import { useState } from 'react';
import { useRead } from '../api/use-read.js';
import type { TraceStepDetailsQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { formatDuration } from '../ui/format.js';
import { JsonView } from '../ui/json-view.js';
import { Loaded } from '../ui/loaded.js';
import { Branches } from './branches.js';
import { ChildRun } from './child-run.js';
import { describeUsage } from './describe-usage.js';
import { Failure } from './failure.js';
import { ForkButtons } from './fork-buttons.js';
import { Passes } from './passes.js';
import { StepState } from './step-state.js';
import { useTrace } from './trace-context.js';
import classes from './trace.module.css';
import { useKeptCurrent } from './use-kept-current.js';
import type { ListedStep } from './use-steps.js';

const DETAILS = graphql(`
  query TraceStepDetails($runId: ID!, $stepId: ID!) {
    run(id: $runId) {
      step(id: $stepId) {
        input
        output
        exit
        branches {
          when
          values
          taken
          next
        }
        error {
          code
          message
          hint
        }
        usage {
          inputTokens
          outputTokens
          costUsd
        }
      }
    }
  }
`);

export type Details = NonNullable<NonNullable<TraceStepDetailsQuery['run']>['step']>;

export function StepDetails({ step }: { step: ListedStep }) {
  const { run } = useTrace();
  const reading = useRead(DETAILS, step.startedAt === null ? null : { runId: run.id, stepId: step.id });
  useKeptCurrent(reading, `${step.status} ${step.attempts}`);
  return (
    <Stack gap="xs" className={classes.opened} role="group" aria-label={`Step ${step.nodeId}`}>
      {step.startedAt === null ? (
        <Text size="xs" c="dimmed">
          {step.status === 'SKIPPED' ? 'The paths into this node were ruled out.' : 'It was stopped before it began.'}
        </Text>
      ) : (
        <Loaded reading={reading}>{(data) => data.run?.step && <Begun step={step} details={data.run.step} />}</Loaded>
      )}
    </Stack>
  );
}

function Begun({ step, details }: { step: ListedStep; details: Details }) {
  const { run } = useTrace();
  const { input, output, exit, branches, error, usage } = details;
  const views = [
    step.passCount > 0 && { title: 'Passes', content: <Passes loop={step} /> },
    !!step.childRun && { title: 'Child', content: <ChildRun runId={step.childRun.id} /> },
    !!branches && { title: 'Branches', content: <Branches branches={branches} /> },
    output !== null && { title: 'Output', content: <JsonView value={output} /> },
    input !== null && { title: 'Input', content: <JsonView value={input} /> },
    run.detail === 'FULL' && { title: 'State', content: <StepState step={step} /> },
  ].filter((view) => view !== false);
  const [chosen, choose] = useState<string | null>(null);
  const shown = views.find(({ title }) => title === chosen) ?? views[0];
  const facts = [
    `Began ${formatDuration(Date.parse(step.startedAt!) - Date.parse(run.createdAt))} into the run`,
    step.attempts > 1 && `${step.attempts} attempts`,
    exit && exit !== 'next' && !branches && `left by ${exit}`,
  ];
  const lines = [
    facts.filter(Boolean).join(' · '),
    usage && describeUsage(usage),
    step.mocked && 'A mock or an edit gave its result.',
    step.reused && 'Its result came from the original run, at no cost.',
  ];

  return (
    <>
      <Text size="xs" c="dimmed" className={classes.text}>
        {lines.filter(Boolean).join('\n')}
      </Text>
      {error && <Failure error={error} />}
      <ForkButtons step={step} output={output} />
      {shown && (
        <Tabs value={shown.title} onChange={choose}>
          <Tabs.List mb="xs">
            {views.map(({ title }) => (
              <Tabs.Tab key={title} value={title} fz="xs" px="xs" py={6}>
                {title}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          <Tabs.Panel key={shown.title} value={shown.title}>
            {shown.content}
          </Tabs.Panel>
        </Tabs>
      )}
    </>
  );
}
