import { Text } from '@mantine/core';
import type { Json } from '../api/json.js';
import { JsonView } from '../ui/json-view.js';

export function Schemas({ inputSchema, outputSchema }: { inputSchema?: Json; outputSchema?: Json }) {
  return Object.entries({ Takes: inputSchema, Gives: outputSchema }).map(([title, schema]) => (
    <div key={title}>
      <Text size="sm" fw={500} mb={4}>
        {title}
      </Text>
      <JsonView value={schema ?? 'Anything'} />
    </div>
  ));
}
