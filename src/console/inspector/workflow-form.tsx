import { Text, Title } from '@mantine/core';
import { Control } from './controls/control.js';
import { FieldsControl } from './controls/fields-control.js';
import { Keys, OtherKeys } from './controls/keys.js';
import { UnplacedFindings } from './findings.js';
import { type Slot, slotAt } from './slot.js';

const schema = {
  required: ['name'],
  properties: {
    name: { type: 'string', minLength: 1 },
    description: { type: 'string' },
    limits: {
      type: 'object',
      properties: {
        maxSteps: { type: 'integer', description: 'The most steps that a run may begin.' },
        timeoutMs: { type: 'integer', description: 'Of running time. Waiting does not count.' },
      },
    },
    version: { type: 'string', minLength: 1, description: 'The number to publish under, if it is new.' },
  },
};
const KEPT_ELSEWHERE = ['$schema', 'irVersion', 'id', 'stateSchema', 'nodes', 'edges', 'layout'];

export function WorkflowForm({ ir }: { ir: Slot }) {
  return (
    <>
      <div>
        <Title order={2} size="h5">
          Workflow
        </Title>
        <Text size="xs" c="dimmed">
          Select a node to see its settings.
        </Text>
      </div>
      <UnplacedFindings />
      <Keys slot={ir} schema={schema} keys={['name', 'description']} Inner={Control} />
      <FieldsControl
        slot={slotAt(ir, 'stateSchema')}
        label="State"
        description="The fields that a run is given, and that its nodes read and write."
        place="state"
        Inner={Control}
      />
      <Keys slot={ir} schema={schema} keys={['limits', 'version']} Inner={Control} />
      <OtherKeys slot={ir} known={[...KEPT_ELSEWHERE, ...Object.keys(schema.properties)]} />
    </>
  );
}
