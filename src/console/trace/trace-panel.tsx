import { Stack } from '@mantine/core';
import { useMemo, useState } from 'react';
import { useNodeTypes } from '../ir/node-types.js';
import { Loaded } from '../ui/loaded.js';
import { type Fork, ForkDialog } from './fork-dialog.js';
import { NoSuchRun } from './no-such-run.js';
import { RunBar } from './run-bar.js';
import { RunOutcome } from './run-outcome.js';
import { type Scope, Timeline } from './timeline.js';
import { type ChosenStep, TraceContext, nodesOf, useMay } from './trace-context.js';
import classes from './trace.module.css';
import type { LiveRun, RunView } from './use-live-run.js';
import { useSelectedStep } from './use-selected-step.js';

interface Props {
  run: LiveRun;
  selectedNodeId: string | null;
  onSelectNode(this: void, nodeId: string | null): void;
  /** For a page that keeps which of the node's steps is selected. `onSelectStep` is then called in place of `onSelectNode`. */
  selectedStepId?: string | null;
  onSelectStep?(this: void, step: ChosenStep | null): void;
  /** A run that was made from this one, by running again from a step. */
  onOpenRun(this: void, runId: string): void;
  /** Saves the draft before it is run again. False if that failed. */
  beforeStart?(this: void): Promise<boolean>;
}

export function TracePanel(props: Props) {
  return (
    <section key={props.run.id} className={classes.panel} aria-label="Trace">
      <Loaded reading={props.run.reading}>
        {(view) => (view ? <Contents {...props} view={view} /> : <NoSuchRun />)}
      </Loaded>
    </section>
  );
}

function Contents({ view: run, run: { streams, reading }, selectedNodeId, ...props }: Props & { view: RunView }) {
  const may = useMay(run);
  const types = useNodeTypes();
  const nodes = useMemo(() => nodesOf(run.ir, types), [run.ir, types]);
  const [scope, setScope] = useState<Scope>('all');
  const [fork, setFork] = useState<Fork>();
  const { selectedStepId, soughtId, noteClick } = useSelectedStep(run, selectedNodeId, props.selectedStepId);

  function onSelect(step: ChosenStep | null) {
    noteClick(step);
    if (props.onSelectStep) props.onSelectStep(step);
    else props.onSelectNode(step?.nodeId ?? null);
  }

  const mayEdit = may('workflows.edit');
  const isLive = run.version !== null && run.version.id === run.workflow.liveVersion?.id;
  const mayFork = run.detail === 'FULL' && may('runs.start') && (mayEdit || isLive);
  const forking = mayFork ? { mayEdit, open: setFork } : undefined;

  return (
    <TraceContext value={{ run, streams, nodes, selectedStepId, onSelect, forking }}>
      <RunBar run={run} />
      <Stack p="sm">
        <RunOutcome onDecided={reading.reload} onShowFailed={() => setScope('failed')} />
        <Timeline scope={scope} onScope={setScope} selectedNodeId={selectedNodeId} soughtId={soughtId} />
      </Stack>
      {fork && (
        <ForkDialog
          fork={fork}
          mayUseDraft={mayEdit}
          beforeStart={props.beforeStart}
          onStarted={props.onOpenRun}
          onClose={() => setFork(undefined)}
        />
      )}
    </TraceContext>
  );
}
