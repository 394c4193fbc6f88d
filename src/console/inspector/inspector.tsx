import { Button, MantineThemeProvider, Stack } from '@mantine/core';
import { SearchX } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { JsonObject } from '../api/json.js';
import type { Finding } from '../ir/finding.js';
import { useNodeTypes } from '../ir/node-types.js';
import { listNodes } from '../ir/nodes.js';
import { renameNode } from '../ir/rename-node.js';
import { EmptyState } from '../ui/empty-state.js';
import { NO_SCOPE } from './fields/scope.js';
import { FindingsProvider } from './findings.js';
import { FormContext } from './form-context.js';
import classes from './inspector.module.css';
import { objectIn } from './loose.js';
import { NodeForm } from './node-form.js';
import { type Slot, isWithin, pointerOf } from './slot.js';
import { WorkflowForm } from './workflow-form.js';

interface Props {
  ir: JsonObject;
  /** Null for the workflow itself: its name, state schema and limits. */
  nodeId: string | null;
  findings: Finding[];
  onSelect(this: void, nodeId: string | null): void;
  /** Without it, nothing can be edited. Changes in a row with the same `control` are one step to undo. */
  onChange?(this: void, ir: JsonObject, control?: string): void;
}

const INPUTS = ['TextInput', 'Textarea', 'Select', 'NativeSelect', 'MultiSelect', 'TagsInput', 'Autocomplete'];
const dense = {
  components: {
    ...Object.fromEntries(INPUTS.map((name) => [name, { defaultProps: { size: 'xs' } }])),
    // Or every exit would hold an option for every node, and render them at each keystroke.
    Combobox: { defaultProps: { keepMounted: false } },
  },
};

export function Inspector({ ir, nodeId, findings, onSelect, onChange }: Props) {
  const types = useNodeTypes();
  const nodes = useMemo(() => listNodes(ir, types), [ir, types]);
  // The selection follows a new id a moment later, and an undo not at all. The form stays, and so does the focus.
  const [aliases, setAliases] = useState<(string | null)[]>([]);
  const placed =
    nodes.find(({ id }) => id === nodeId) ?? nodes.find(({ id }) => aliases.includes(nodeId) && aliases.includes(id));

  const shown = useMemo(() => {
    if (!placed) return findings.filter((finding) => !nodes.some(({ id }) => id === finding.nodeId));
    return findings.filter((finding) =>
      finding.nodeId == null ? isWithin(finding.path, pointerOf(placed.path)) : finding.nodeId === placed.id,
    );
  }, [findings, nodes, placed]);

  function rename(from: string, to: string) {
    setAliases([from, to]);
    onChange?.(renameNode(ir, types, from, to));
    onSelect(to);
  }

  const slot: Slot = { at: [], value: ir, set: (value, control) => onChange?.(objectIn(value), control) };
  return (
    <MantineThemeProvider theme={dense}>
      <FormContext value={{ readOnly: !onChange, nodes, scope: NO_SCOPE, onSelect }}>
        <FindingsProvider key={pointerOf(placed?.path ?? [])} findings={shown}>
          <section aria-label="Inspector" className={classes.panel}>
            <Stack gap="sm" p="md">
              {placed && <NodeForm ir={slot} placed={placed} onRename={(to) => rename(placed.id, to)} />}
              {nodeId === null && <WorkflowForm ir={slot} />}
              {nodeId !== null && !placed && (
                <EmptyState
                  icon={SearchX}
                  title="There is no such node"
                  action={
                    <Button variant="default" size="xs" onClick={() => onSelect(null)}>
                      Workflow settings
                    </Button>
                  }
                >
                  It may have been renamed or deleted.
                </EmptyState>
              )}
            </Stack>
          </section>
        </FindingsProvider>
      </FormContext>
    </MantineThemeProvider>
  );
}
