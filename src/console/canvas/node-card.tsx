import { ThemeIcon } from '@mantine/core';
import { Handle, type NodeProps, Position } from '@xyflow/react';
import { memo } from 'react';
import { type CardNode, portPoint } from './elements.js';
import { keyOf } from './model/figures.js';
import { CARD } from './model/geometry.js';
import { FindingsBadge, LightBadge } from './node-badges.js';
import classes from './node-card.module.css';
import { lookOf } from './node-look.js';
import { isEqual } from './use-unchanged.js';

const STREAMED_SHOWN = 160;

function Card({ data, selected, isConnectable, width = 0, height = 0 }: NodeProps<CardNode>) {
  const { name, summary, shape, seats, findings, light } = data;
  const { icon: Icon, color } = lookOf(data.type);
  const streamed = light?.status === 'RUNNING' ? light.text?.slice(-STREAMED_SHOWN) : undefined;
  return (
    <div
      className={classes.card}
      data-shape={shape}
      data-status={light?.status}
      data-selected={selected || undefined}
      data-receiving={data.receiving || undefined}
      data-faulty={findings.some(({ severity }) => severity === 'ERROR') || undefined}
    >
      <div className={classes.head} title={shape === 'dot' ? name : undefined}>
        <ThemeIcon color={color} variant="light" size={32}>
          <Icon size={17} />
        </ThemeIcon>
        {shape !== 'dot' && (
          <div className={classes.words}>
            <div className={classes.name} title={name}>
              {name}
            </div>
            <div className={classes.summary} title={summary}>
              {summary}
            </div>
          </div>
        )}
      </div>
      {seats
        .filter(({ seat }) => seat === 'row')
        .map(({ exit, label }) => (
          <div key={exit} className={classes.row} data-taken={light?.exits.includes(exit) || undefined}>
            <span title={label}>{label}</span>
          </div>
        ))}
      <Handle
        type="target"
        position={Position.Left}
        className={classes.entry}
        style={{ top: CARD.height / 2, visibility: data.enterable ? undefined : 'hidden' }}
        isConnectable={isConnectable}
        isConnectableStart={false}
      />
      {seats
        .filter(({ seat }) => isConnectable || seat !== 'spare')
        .map((seat) => {
          const { x, y } = portPoint(seat, width, height);
          return (
            <Handle
              key={seat.exit}
              id={keyOf(seat.exit)}
              type="source"
              position={seat.seat === 'spare' ? Position.Bottom : Position.Right}
              className={classes.port}
              style={{ left: x, top: y }}
              isConnectable={isConnectable}
              aria-label={`Exit: ${seat.label}`}
              data-seat={seat.seat}
              data-used={seat.targets.length > 0 || undefined}
            >
              {seat.seat !== 'row' && isConnectable && <span className={classes.portLabel}>{seat.label}</span>}
            </Handle>
          );
        })}
      <div className={classes.badges}>
        {light && shape !== 'dot' && <LightBadge light={light} repeats={data.repeats} />}
        {findings.length > 0 && <FindingsBadge findings={findings} />}
      </div>
      {streamed && (
        <div className={classes.streamed}>
          <div>{streamed}</div>
        </div>
      )}
    </div>
  );
}

/** React Flow also passes the node's position, which the card has no need to follow. */
export const NodeCard = memo(
  Card,
  (before, after) =>
    (['selected', 'isConnectable', 'width', 'height'] as const).every((key) => before[key] === after[key]) &&
    isEqual(before.data, after.data),
);
