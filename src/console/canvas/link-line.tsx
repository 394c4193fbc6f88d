import { BaseEdge, type EdgeProps, getBezierPath, getSmoothStepPath } from '@xyflow/react';
import { memo } from 'react';
import classes from './canvas.module.css';
import type { LinkEdge } from './elements.js';

const CLEARANCE = 22;

/** An edge that goes back runs beneath both of its nodes. */
export const LinkLine = memo(function LinkLine(props: EdgeProps<LinkEdge>) {
  const { sourceX, sourceY, targetX, targetY, sourcePosition, targetPosition, selected } = props;
  const { below, state, isError } = props.data!;
  const ends = { sourceX, sourceY, targetX, targetY, sourcePosition, targetPosition };
  const [sourceFoot, targetFoot] = [sourceY + below[0], targetY + below[1]];
  const isFarBelow = targetY - sourceFoot > 2 * CLEARANCE;
  const centerY = (isFarBelow ? sourceFoot : Math.max(sourceFoot, targetFoot)) + CLEARANCE;
  const [path] =
    targetX < sourceX - CLEARANCE
      ? getSmoothStepPath({ ...ends, centerY, borderRadius: 12, offset: 18 })
      : getBezierPath(ends);
  return (
    <g
      className={classes.link}
      data-state={state}
      data-error={isError || undefined}
      data-selected={selected || undefined}
    >
      <BaseEdge path={path} />
      <path className={classes.arrow} d={`M${targetX + 3},${targetY} l-8,-4.5 v9 z`} />
    </g>
  );
});
