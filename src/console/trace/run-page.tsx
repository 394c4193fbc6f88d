import { useNavigate, useParams, useSearchParams } from 'react-router';
import { isObject } from '../api/json.js';
import { Canvas } from '../canvas/canvas.js';
import { WithNodeTypes } from '../ir/with-node-types.js';
import { paths } from '../shell/paths.js';
import { Loaded } from '../ui/loaded.js';
import { NoSuchRun } from './no-such-run.js';
import { RunHeader } from './run-header.js';
import { TracePanel } from './trace-panel.js';
import classes from './trace.module.css';
import { useLiveRun } from './use-live-run.js';

export function RunPage() {
  const live = useLiveRun(useParams().runId!)!;
  const navigate = useNavigate();
  const [search, setSearch] = useSearchParams();
  const run = live.reading.data;
  if (!run) return <Loaded reading={live.reading}>{() => <NoSuchRun />}</Loaded>;

  const nodeId = search.get('node');
  const select = (selection: Record<string, string>) => setSearch(selection, { replace: true });
  const selectNode = (node: string | null) => select(node === null ? {} : { node });
  const panel = (
    <TracePanel
      run={live}
      selectedNodeId={nodeId}
      selectedStepId={search.get('step')}
      onSelectNode={selectNode}
      onSelectStep={(step) => select(step ? { node: step.nodeId, step: step.id } : {})}
      onOpenRun={(id) => void navigate(paths.run(run.workspaceId, id))}
    />
  );

  return (
    <>
      <RunHeader run={run} />
      <div className={classes.split}>
        {isObject(run.ir) ? (
          <WithNodeTypes>
            <div className={classes.canvas}>
              <Canvas key={run.id} ir={run.ir} lights={live.lights} selectedId={nodeId} onSelect={selectNode} />
            </div>
            {panel}
          </WithNodeTypes>
        ) : (
          panel
        )}
      </div>
    </>
  );
}
