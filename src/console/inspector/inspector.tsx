import { MantineThemeProvider, Stack } from '@mantine/core';
import { useMemo } from 'react';
import type { JsonObject } from '../api/json.js';
import type { Finding } from '../ir/finding.js';
import { useNodeTypes } from '../ir/node-types.js';
import { listNodes } from '../ir/nodes.js';
import { renameNode } from '../ir/rename-node.js';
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
    Combobox: { defaultProps: { keepMounted: false, shadow: 'md' } },
  },
};

export function Inspector({ ir, nodeId, findings, onSelect, onChange }: Props) {
  const types = useNodeTypes();
  const nodes = useMemo(() => listNodes(ir, types), [ir, types]);
  const placed = nodes.find(({ id }) => id === nodeId);

  const shown = useMemo(() => {
    if (!placed) return findings.filter((finding) => !nodes.some(({ id }) => id === finding.nodeId));
    return findings.filter((finding) =>
      finding.nodeId == null ? isWithin(finding.path, pointerOf(placed.path)) : finding.nodeId === placed.id,
    );
  }, [findings, nodes, placed]);

  function rename(from: string, to: string) {
    onChange?.(renameNode(ir, types, from, to));
    onSelect(to);
  }

  const slot: Slot = { at: [], value: ir, set: (value, control) => onChange?.(objectIn(value), control) };
  return (
    <MantineThemeProvider theme={dense}>
      <FormContext value={{ readOnly: !onChange, nodes, scope: NO_SCOPE, onSelect }}>
        {/* Keyed by place, so that the form and the focus outlast a change of id. */}
        <FindingsProvider key={pointerOf(placed?.path ?? [])} findings={shown}>
          <section aria-label="Inspector" className={classes.panel}>
            <Stack gap="sm" p="md">
              {placed ? (
                <NodeForm ir={slot} placed={placed} onRename={(to) => rename(placed.id, to)} />
              ) : (
                <WorkflowForm ir={slot} />
              )}
            </Stack>
          </section>
        </FindingsProvider>
      </FormContext>
    </MantineThemeProvider>
  );
}
