import { Text } from '@mantine/core';
import { Panel } from '@xyflow/react';
import { CopyPlus, Spline, Trash2 } from 'lucide-react';
import classes from './canvas.module.css';
import type { Figure } from './model/figures.js';
import type { Link } from './model/links.js';
import { ToolButton } from './tool-button.js';

interface Props {
  nodes: Figure[];
  links: Link[];
  onConnect?(this: void): void;
  onDuplicate(this: void): void;
  onDelete(this: void): void;
}

export function SelectionBar({ nodes, links, onConnect, onDuplicate, onDelete }: Props) {
  const names =
    nodes.length > 0 ? nodes.map(({ name }) => name) : links.map(({ from, to }) => `${from.name} → ${to.name}`);
  if (names.length === 0) return null;
  return (
    <Panel position="top-center" className={classes.bar} role="toolbar" aria-label="Selection">
      <Text size="xs" fw={500} px={8} maw={220} truncate>
        {names.length === 1 ? names[0] : `${names.length} ${nodes.length > 0 ? 'nodes' : 'edges'}`}
      </Text>
      {onConnect && <ToolButton label="Connect" shortcut="C" icon={Spline} onClick={onConnect} />}
      {nodes.length > 0 && <ToolButton label="Duplicate" shortcut="Ctrl+D" icon={CopyPlus} onClick={onDuplicate} />}
      <ToolButton label="Delete" shortcut="Del" icon={Trash2} onClick={onDelete} />
    </Panel>
  );
}
