import { useReactFlow } from '@xyflow/react';
import { type RefObject, useEffect, useRef } from 'react';
import { type Figure, boxOf } from './model/figures.js';
import type { Box, Point } from './model/geometry.js';
import { useStable } from './use-stable.js';

const MARGIN = 56;

/** Brings the sought node into view once it is drawn, by the shortest way. Gives the middle of what is in view. */
export function useView(stage: RefObject<HTMLElement | null>, figures: Figure[], sought: { key: string } | undefined) {
  const flow = useReactFlow();
  // The first view is of the whole workflow.
  const found = useRef(sought);

  const reveal = useStable((box: Box) => {
    const { x, y, zoom } = flow.getViewport();
    const slide = (offset: number, from: number, length: number, room: number) => {
      const [start, end] = [offset + from * zoom, offset + (from + length) * zoom];
      if (start >= 0 && end <= room) return offset;
      return offset + (start < 0 ? MARGIN - start : Math.max(room - MARGIN - end, MARGIN - start));
    };
    const { clientWidth = 0, clientHeight = 0 } = stage.current ?? {};
    void flow.setViewport({
      x: slide(x, box.x, box.width, clientWidth),
      y: slide(y, box.y, box.height, clientHeight),
      zoom,
    });
  });

  useEffect(() => {
    const figure = found.current !== sought && figures.find(({ key }) => key === sought?.key);
    if (!figure) return;
    found.current = sought;
    reveal(boxOf(figure));
  }, [figures, sought, reveal]);

  return useStable((): Point => {
    const { x, y, width, height } = stage.current!.getBoundingClientRect();
    return flow.screenToFlowPosition({ x: x + width / 2, y: y + height / 2 });
  });
}
