import { Button, Group } from '@mantine/core';
import { Pencil, RotateCw } from 'lucide-react';
import { type Json, isObject, own } from '../api/json.js';
import { useNodeTypes } from '../ir/node-types.js';
import { useMay, useTrace } from './trace-context.js';
import type { ListedStep } from './use-steps.js';

const blanks: Record<string, Json> = { string: '', number: 0, integer: 0, boolean: false, array: [], object: {} };

export function ForkButtons({ step, output }: { step: ListedStep; output: Json }) {
  const { run, nodes, forking } = useTrace();
  const may = useMay(run);
  const result = useNodeTypes().get(nodes.get(step.nodeId)?.type ?? '')?.result;
  if (!forking) return null;
  const editable = output ?? (isObject(result) ? blankResult(result) : null);

  return (
    <Group gap={6}>
      {forking.mayEdit && may('workflows.edit') && result !== null && editable !== null && (
        <Button
          variant="default"
          size="compact-xs"
          leftSection={<Pencil size={12} />}
          onClick={() => forking.open({ step, output: editable })}
        >
          Edit output and run from here
        </Button>
      )}
      <Button
        variant="default"
        size="compact-xs"
        leftSection={<RotateCw size={12} />}
        onClick={() => forking.open({ step })}
      >
        Run again from here
      </Button>
    </Group>
  );
}

/** What a step that has given nothing starts from. */
function blankResult(fields: Record<string, Json>): Json {
  return Object.fromEntries(
    Object.entries(fields).map(([key, field]) => {
      const type = own(field, 'type');
      return [key, typeof type === 'string' ? (own(blanks, type) ?? null) : null];
    }),
  );
}
