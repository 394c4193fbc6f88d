import { Button, Divider } from '@mantine/core';
import { MiniMap, Panel, useReactFlow } from '@xyflow/react';
import { Maximize, WandSparkles, ZoomIn, ZoomOut } from 'lucide-react';
import { memo } from 'react';
import { colorOfStatus } from '../ui/status-badge.js';
import classes from './canvas.module.css';
import type { CardNode } from './elements.js';
import { ToolButton } from './tool-button.js';

const FIT = { padding: '32px', maxZoom: 1 } as const;

function colorOf({ data: { shape, light } }: CardNode): string {
  if (shape === 'container') return 'var(--mantine-color-gray-light)';
  return `var(--mantine-color-${light ? colorOfStatus(light.status) : 'gray'}-5)`;
}

export const ViewControls = memo(function ViewControls({ onTidy }: { onTidy?(this: void): void }) {
  const flow = useReactFlow();
  return (
    <>
      <Panel position="bottom-left" className={classes.bar} role="toolbar" aria-label="View">
        <ToolButton label="Zoom out" icon={ZoomOut} onClick={() => flow.zoomOut()} />
        <ToolButton label="Zoom in" icon={ZoomIn} onClick={() => flow.zoomIn()} />
        <ToolButton label="Fit to view" icon={Maximize} onClick={() => flow.fitView(FIT)} />
        {onTidy && (
          <>
            <Divider orientation="vertical" m={4} />
            <Button
              variant="subtle"
              color="gray"
              size="compact-sm"
              fz="xs"
              leftSection={<WandSparkles size={14} />}
              onClick={() => {
                onTidy();
                requestAnimationFrame(() => void flow.fitView(FIT));
              }}
            >
              Tidy up
            </Button>
          </>
        )}
      </Panel>
      <MiniMap className={classes.map} width={144} height={88} nodeColor={colorOf} ariaLabel="Map" pannable zoomable />
    </>
  );
});
