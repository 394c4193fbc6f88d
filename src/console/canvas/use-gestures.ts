import { notifications } from '@mantine/notifications';
import { type Connection, type Edge, type OnConnectEnd, type OnNodesChange, useReactFlow } from '@xyflow/react';
import { type DragEvent, useState } from 'react';
import type { Commands } from './commands.js';
import type { CardNode } from './elements.js';
import { type Figure, isWithin, keyOf } from './model/figures.js';
import type { Point } from './model/geometry.js';
import { containerAt, figureAt, landingOf } from './model/hit.js';
import { mayLink } from './model/links.js';
import { DRAGGED_TYPE } from './palette.js';
import { useStable } from './use-stable.js';

const STILL: ReadonlyMap<string, Point> = new Map();

/** Dragging nodes, edges and entries of the palette. Until one is let go it changes only what is shown. */
export function useGestures(
  figures: Figure[],
  commands: Commands | undefined,
  onSelect: (changes: { id: string; selected: boolean }[]) => void,
) {
  const flow = useReactFlow();
  const [dragged, setDragged] = useState(STILL);
  const [receiver, setReceiver] = useState<string>();
  const figureOf = (key: string | undefined) => figures.find((figure) => figure.key === key);
  const pointOf = ({ clientX, clientY }: { clientX: number; clientY: number }) =>
    flow.screenToFlowPosition({ x: clientX, y: clientY });

  const onNodesChange: OnNodesChange<CardNode> = useStable((changes) => {
    onSelect(changes.getByType('select'));
    const steps = changes.getByType('position');
    if (steps.length === 0) return;
    const points = new Map(steps.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])));
    const moving = figures.filter(({ key }) => points.has(key));
    const tops = moving.filter(({ parent }) => !isWithin(parent, moving));
    const moves = new Map(tops.map((figure) => [figure, points.get(figure.key)!]));
    const isHeld = steps.some(({ dragging }) => dragging);
    setDragged(isHeld ? points : STILL);
    setReceiver(isHeld ? landingOf(figures, moves)?.into?.key : undefined);
    if (!isHeld) commands?.move(moves);
  });

  const isValidConnection = useStable(({ source, target }: Connection | Edge) => {
    const [from, to] = [figureOf(source), figureOf(target)];
    return from !== undefined && to !== undefined && mayLink(from, to);
  });

  const onConnectEnd: OnConnectEnd = useStable((event, { fromHandle, toHandle, isValid }) => {
    const from = figureOf(fromHandle?.nodeId);
    const port = from?.ports.find(({ exit }) => keyOf(exit) === fromHandle?.id);
    const pointer = 'changedTouches' in event ? event.changedTouches[0]! : event;
    const to = isValid ? figureOf(toHandle?.nodeId) : figureAt(figures, pointOf(pointer));
    if (!from || !port || !to || isWithin(from, [to])) return;
    if (mayLink(from, to)) return commands?.lead(from, port, [...new Set([...port.targets, to.placed.id])]);
    const crosses = from.parent !== to.parent;
    notifications.show({
      color: 'gray',
      message: crosses
        ? 'No edge crosses the wall of a loop. Connect the loop itself.'
        : 'Nothing can lead to a start.',
    });
  });

  const dropZone = {
    onDragOver(event: DragEvent) {
      if (!commands || !event.dataTransfer.types.includes(DRAGGED_TYPE)) return;
      event.preventDefault();
      setReceiver(containerAt(figures, pointOf(event))?.key);
    },
    onDragLeave: () => setReceiver(undefined),
    onDrop(event: DragEvent<HTMLElement>) {
      const type = event.dataTransfer.getData(DRAGGED_TYPE);
      if (!type) return;
      event.preventDefault();
      event.currentTarget.focus();
      setReceiver(undefined);
      commands?.drop(type, pointOf(event));
    },
  };

  return { dragged, receiver, dropZone, handlers: { onNodesChange, isValidConnection, onConnectEnd } };
}
