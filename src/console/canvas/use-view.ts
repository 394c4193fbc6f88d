import { type Viewport, useReactFlow } from '@xyflow/react';
import { type RefObject, useEffect, useRef, useState } from 'react';
import type { Lights } from './lights.js';
import { type Figure, boxOf } from './model/figures.js';
import { firstView } from './model/first-view.js';
import { type Point, overlaps } from './model/geometry.js';
import { useStable } from './use-stable.js';

const MARGIN = 56;

interface Options {
  stage: RefObject<HTMLElement | null>;
  figures: Figure[];
  sought: { key: string } | undefined;
  lights: Lights | undefined;
  hasSelection: boolean;
}

/**
 * Brings the sought node into view once it is drawn, by the shortest way, and keeps up with a run. Gives the first view,
 * once the stage has a size, and the middle of what is in view.
 */
export function useView({ stage, figures, sought, lights, hasSelection }: Options) {
  const flow = useReactFlow();
  const figureOf = (key: string | undefined) => figures.find((figure) => figure.key === key);
  const roomOf = () => ({ width: stage.current?.clientWidth ?? 0, height: stage.current?.clientHeight ?? 0 });

  const [first, setFirst] = useState<Viewport>();
  const open = useStable(() => {
    if (roomOf().width > 0) setFirst(firstView(figures, roomOf(), figureOf(sought?.key)));
  });
  useEffect(() => {
    if (first) return undefined;
    const observer = new ResizeObserver(open);
    observer.observe(stage.current!);
    return () => observer.disconnect();
  }, [first, open, stage]);
  const isReady = flow.viewportInitialized;

  const reveal = useStable((figure: Figure) => {
    const { x, y, zoom } = flow.getViewport();
    const slide = (offset: number, from: number, length: number, room: number) => {
      const [start, end] = [offset + from * zoom, offset + (from + length) * zoom];
      if (start >= 0 && end <= room) return offset;
      return offset + (start < 0 ? MARGIN - start : Math.max(room - MARGIN - end, MARGIN - start));
    };
    const [box, { width, height }] = [boxOf(figure), roomOf()];
    void flow.setViewport({ x: slide(x, box.x, box.width, width), y: slide(y, box.y, box.height, height), zoom });
  });

  // The first view has it already.
  const found = useRef(sought);
  useEffect(() => {
    const figure = isReady && found.current !== sought && figures.find(({ key }) => key === sought?.key);
    if (!figure) return;
    found.current = sought;
    reveal(figure);
  }, [figures, sought, reveal, isReady]);

  const followed = useRef<string>(undefined);
  /** Whoever has selected something, or moved the view away from the run, is left there. */
  const follow = useStable((key: string | undefined) => {
    const [last, next] = [figureOf(followed.current), figureOf(key)];
    followed.current = key;
    const { x, y, zoom } = flow.getViewport();
    const { width, height } = roomOf();
    const seen = { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
    if (next && !hasSelection && (!last || overlaps(boxOf(last), seen))) reveal(next);
  });
  const busy = lights && busyIn(figures, lights)?.key;
  const hasBegun = Boolean(lights?.size);
  useEffect(() => {
    if (isReady && (busy !== undefined || !hasBegun)) follow(busy);
  }, [busy, hasBegun, follow, isReady]);

  const middle = useStable((): Point => {
    const { x, y, width, height } = stage.current!.getBoundingClientRect();
    return flow.screenToFlowPosition({ x: x + width / 2, y: y + height / 2 });
  });
  return { first, middle };
}

/** Where a run is at work, or else where it failed. A loop is passed over for what is in it. */
function busyIn(figures: Figure[], lights: Lights): Figure | undefined {
  const having = (...statuses: string[]) =>
    figures.findLast(({ placed }) => statuses.includes(lights.get(placed.id)?.status ?? ''));
  return having('RUNNING', 'WAITING') ?? having('FAILED');
}
