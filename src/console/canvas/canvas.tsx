import '@xyflow/react/base.css';
import { useComputedColorScheme } from '@mantine/core';
import { Background, type OnEdgesChange, ReactFlow, ReactFlowProvider } from '@xyflow/react';
import { useMemo, useRef, useState } from 'react';
import type { JsonObject } from '../api/json.js';
import type { Finding } from '../ir/finding.js';
import { useNodeTypes } from '../ir/node-types.js';
import classes from './canvas.module.css';
import { commandsOf } from './commands.js';
import { fragmentOf } from './edits/fragment.js';
import { type CardNode, type LinkEdge, edgeOf, nodesOf } from './elements.js';
import { ExitsDialog } from './exits-dialog.js';
import type { Lights } from './lights.js';
import { LinkLine } from './link-line.js';
import { figuresOf } from './model/figures.js';
import { linksOf } from './model/links.js';
import { NodeCard } from './node-card.js';
import { Palette } from './palette.js';
import { SelectionBar } from './selection-bar.js';
import { useGestures } from './use-gestures.js';
import { useSelection } from './use-selection.js';
import { useShortcuts } from './use-shortcuts.js';
import { useStable } from './use-stable.js';
import { useUnchanged } from './use-unchanged.js';
import { useView } from './use-view.js';
import { ViewControls } from './view-controls.js';

interface Props {
  ir: JsonObject;
  findings?: Finding[];
  /** What a run has done, shown on the nodes and edges. */
  lights?: Lights;
  /** A change of it from outside also brings the node into view. */
  selectedId: string | null;
  onSelect(this: void, nodeId: string | null): void;
  /** Without it, nothing can be edited and there is no palette. */
  onChange?(this: void, ir: JsonObject): void;
}

const SETTINGS = {
  nodeTypes: { card: NodeCard },
  edgeTypes: { link: LinkLine },
  minZoom: 0.05,
  maxZoom: 1.75,
  deleteKeyCode: null,
  multiSelectionKeyCode: ['Shift', 'Control', 'Meta'],
  connectOnClick: false,
  elevateNodesOnSelect: false,
  zoomOnDoubleClick: false,
  nodeDragThreshold: 3,
  attributionPosition: 'bottom-center' as const,
};

/** Fills its parent. Each gesture is one call of `onChange`, and looking or selecting is none. */
export function Canvas(props: Props) {
  return (
    <ReactFlowProvider>
      <Board {...props} />
    </ReactFlowProvider>
  );
}

function Board({ ir, findings, lights, selectedId, onSelect, onChange }: Props) {
  const types = useNodeTypes();
  const colorScheme = useComputedColorScheme();
  const stage = useRef<HTMLDivElement>(null);
  const figures = useMemo(() => figuresOf(ir, types), [ir, types]);
  const links = useMemo(() => linksOf(figures), [figures]);
  const { keys, sought, apply, select } = useSelection(figures, selectedId, onSelect);
  const { first, middle } = useView({ stage, figures, sought, lights, hasSelection: keys.size > 0 });
  const [showsExits, setShowsExits] = useState(false);

  const draft = { ir, types, figures };
  const chosen = { nodes: figures.filter(({ key }) => keys.has(key)), links: links.filter(({ key }) => keys.has(key)) };
  const sole = chosen.nodes.length === 1 && chosen.nodes[0]!.ports.length > 0 ? chosen.nodes[0] : undefined;
  const commands = onChange && commandsOf({ draft, ...chosen, select, middle, onChange });
  const { dragged, receiver, dropZone, handlers } = useGestures(figures, commands, apply);
  const onEdgesChange: OnEdgesChange<LinkEdge> = useStable((changes) => apply(changes.getByType('select')));
  const add = useStable((type: string) => commands?.add(type));
  const tidy = useStable(() => commands?.tidy());
  const openExits = () => setShowsExits(sole !== undefined);
  const onKeyDown = useShortcuts({
    stage,
    commands,
    copy: () => (chosen.nodes.length > 0 ? JSON.stringify(fragmentOf(draft, chosen.nodes), null, 2) : undefined),
    selectAll: () => apply(figures.map(({ key }) => ({ id: key, selected: true }))),
    openExits,
  });

  const cards = useMemo(() => nodesOf(figures, types, findings), [figures, types, findings]);
  const nodes = useUnchanged(
    cards.map((card, index): CardNode => ({
      ...card,
      ...(dragged.has(card.id) && { position: dragged.get(card.id)!, dragging: true, zIndex: 1000 }),
      selected: keys.has(card.id),
      data: { ...card.data, light: lights?.get(figures[index]!.placed.id), receiving: card.id === receiver },
    })),
  );
  const edges = useUnchanged(
    useMemo(
      () => links.map((link) => ({ ...edgeOf(link, lights), selected: keys.has(link.key) })),
      [links, lights, keys],
    ),
  );

  return (
    <div className={classes.canvas}>
      {commands && <Palette onAdd={add} />}
      <div
        ref={stage}
        className={classes.stage}
        role="region"
        aria-label="Canvas"
        tabIndex={-1}
        onKeyDown={onKeyDown}
        {...dropZone}
      >
        {first && (
          <ReactFlow
            {...SETTINGS}
            defaultViewport={first}
            {...handlers}
            nodes={nodes}
            edges={edges}
            onEdgesChange={onEdgesChange}
            nodesDraggable={commands !== undefined}
            nodesConnectable={commands !== undefined}
            edgesFocusable={false}
            forceColorMode={colorScheme}
          >
            <Background gap={20} size={1.5} />
            <ViewControls onTidy={commands && tidy} />
            {commands && (
              <SelectionBar
                {...chosen}
                onConnect={sole && openExits}
                onDuplicate={commands.duplicate}
                onDelete={() => {
                  stage.current?.focus();
                  commands.remove();
                }}
              />
            )}
          </ReactFlow>
        )}
      </div>
      {commands && sole && (
        <ExitsDialog
          opened={showsExits}
          from={sole}
          figures={figures}
          onLead={commands.lead}
          onClose={() => setShowsExits(false)}
        />
      )}
    </div>
  );
}
