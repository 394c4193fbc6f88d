import { Stack, Text } from '@mantine/core';
import { type JsonObject, own } from '../../api/json.js';
import classes from '../inspector.module.css';
import { objectIn, textIn } from '../loose.js';
import { RemoveButton } from '../parts/buttons.js';
import { propertiesOf, requiredOf } from '../schema.js';
import { type Slot, slotAt } from '../slot.js';
import { labelOf, plainly } from '../wording.js';
import type { ControlProps, NestingProps } from './control-props.js';
import { JsonControl } from './plain-controls.js';

/** The props of the control for one key of an object. */
export function keyProps(slot: Slot, schema: JsonObject, key: string): ControlProps {
  const property = objectIn(own(schema.properties, key));
  return {
    slot: slotAt(slot, key),
    schema: property,
    label: textIn(property.title) ?? labelOf(key),
    description: plainly(textIn(property.description)),
    need: requiredOf(schema).includes(key) ? 'required' : undefined,
  };
}

export function Keys({
  slot,
  schema,
  keys,
  Inner,
}: Pick<NestingProps, 'slot' | 'schema' | 'Inner'> & { keys?: string[] }) {
  return (keys ?? Object.keys(propertiesOf(schema))).map((key) => <Inner key={key} {...keyProps(slot, schema, key)} />);
}

/** Keys that the form has no control for stay as they are, until they are removed here. */
export function OtherKeys({ slot, known }: { slot: Slot; known: string[] }) {
  const others = Object.keys(objectIn(slot.value)).filter((key) => !known.includes(key));
  if (others.length === 0) return null;
  return (
    <Stack gap={6} role="group" aria-label="Other keys">
      <Text size="xs" fw={600}>
        Other keys
      </Text>
      {others.map((key) => (
        <div key={key} className={classes.row}>
          <Text size="xs" py={6} className={classes.code} truncate title={key}>
            {key}
          </Text>
          <JsonControl slot={slotAt(slot, key)} label={key} need="held" unlabelled />
          <RemoveButton what={key} onClick={() => slotAt(slot, key).set(undefined)} />
        </div>
      ))}
    </Stack>
  );
}
