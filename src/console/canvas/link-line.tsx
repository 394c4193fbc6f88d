import { BaseEdge, type EdgeProps, getBezierPath, getSmoothStepPath } from '@xyflow/react';
import { memo } from 'react';
import classes from './canvas.module.css';
import type { LinkEdge } from './elements.js';
import type { Detour } from './model/detour.js';

const CLEARANCE = 22;

function pathAround(ends: Record<'sourceX' | 'sourceY' | 'targetX' | 'targetY', number>, detour: Detour): string {
  const { sourceX, sourceY, targetX, targetY } = ends;
  const [left, right, y] = [sourceX + detour.left, sourceX + detour.right, sourceY + detour.y];
  const bend = (x1: number, y1: number, x2: number, y2: number) =>
    `C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
  return `M${sourceX},${sourceY} ${bend(sourceX, sourceY, left, y)} H${right} ${bend(right, y, targetX, targetY)}`;
}

/** An edge that goes back runs beneath both of its nodes. */
export const LinkLine = memo(function LinkLine(props: EdgeProps<LinkEdge>) {
  const { sourceX, sourceY, targetX, targetY, sourcePosition, targetPosition, selected } = props;
  const { below, state, isError, detour } = props.data!;
  const ends = { sourceX, sourceY, targetX, targetY, sourcePosition, targetPosition };
  const [sourceFoot, targetFoot] = [sourceY + below[0], targetY + below[1]];
  const isFarBelow = targetY - sourceFoot > 2 * CLEARANCE;
  const centerY = (isFarBelow ? sourceFoot : Math.max(sourceFoot, targetFoot)) + CLEARANCE;
  const [path] =
    targetX < sourceX - CLEARANCE
      ? getSmoothStepPath({ ...ends, centerY, borderRadius: 12, offset: 18 })
      : detour && sourceX + detour.right < targetX
        ? [pathAround(ends, detour)]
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
