import { createContext, use } from 'react';
import { isObject } from '../api/json.js';
import type { NodeTypes } from '../ir/node-types.js';
import { type PlacedNode, listNodes } from '../ir/nodes.js';
import { useViewer } from '../shell/viewer.js';
import type { Fork } from './fork-dialog.js';
import type { Streams } from './streams.js';
import type { RunView } from './use-live-run.js';

export interface ChosenStep {
  id: string;
  nodeId: string;
}

/** What the steps of one run share. A child run that is opened in place has its own. */
export interface Trace {
  run: RunView;
  streams: Streams;
  /** Empty for someone who may not read the workflow. */
  nodes: ReadonlyMap<string, PlacedNode>;
  selectedStepId?: string;
  onSelect?(this: void, step: ChosenStep | null): void;
  /** Absent if the viewer cannot run it again. */
  forking?: { mayEdit: boolean; open(this: void, fork: Fork): void };
}

export const TraceContext = createContext<Trace | null>(null);

export function useTrace(): Trace {
  return use(TraceContext)!;
}

export function nodesOf(ir: RunView['ir'], types: NodeTypes): Trace['nodes'] {
  return new Map((isObject(ir) ? listNodes(ir, types) : []).map((placed) => [placed.id, placed]));
}

/** Whether the viewer has a permission in the run's own workspace. */
export function useMay({ workspaceId }: { workspaceId: string }): (permission: string) => boolean {
  const workspace = useViewer().workspaces.find(({ id }) => id === workspaceId);
  return (permission) => workspace?.permissions.includes(permission) ?? false;
}
