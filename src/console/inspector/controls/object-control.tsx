import { Stack } from '@mantine/core';
import { own } from '../../api/json.js';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { objectIn } from '../loose.js';
import { Fold } from '../parts/fold.js';
import { KeyedRows } from '../parts/keyed-rows.js';
import { Section } from '../parts/section.js';
import { blankOf, propertiesOf } from '../schema.js';
import { slotAt } from '../slot.js';
import { type NestingProps, containerOf } from './control-props.js';
import { Keys, OtherKeys } from './keys.js';

const MOST_KEYS_UNFOLDED = 5;

/** One that `recurs` is folded while it is optional, or its form would have no end. */
export function ObjectControl({ Inner, recurs, ...props }: NestingProps & { recurs: boolean }) {
  const { schema, label, need, unlabelled } = props;
  const slot = containerOf(props);
  const known = Object.keys(propertiesOf(schema));
  // The tag of a union's variant is set by choosing the variant.
  const keys = known.filter(
    (key) => own(own(schema.properties, key), 'const') === undefined || own(slot.value, key) === undefined,
  );
  const isFolded = !need && (recurs || keys.length > MOST_KEYS_UNFOLDED);
  const section = (
    <Section {...props} unlabelled={unlabelled || isFolded}>
      <Stack gap="xs" className={unlabelled ? undefined : classes.nested}>
        <Keys slot={slot} schema={schema} keys={keys} Inner={Inner} />
        <OtherKeys slot={slot} known={known} />
      </Stack>
    </Section>
  );
  if (!isFolded) return section;
  return (
    <Fold label={label} slots={keys.map((key) => slotAt(slot, key))}>
      {section}
    </Fold>
  );
}

/** An object with any keys, whose values have one schema. */
export function RecordControl({ Inner, ...props }: NestingProps) {
  const schema = objectIn(props.schema.additionalProperties);
  return (
    <Section {...props}>
      <KeyedRows slot={containerOf(props)} noun="key" blank={blankOf(schema, useForm().root)}>
        {(slot, name) => <Inner slot={slot} schema={schema} label={`Value of ${name}`} need="held" unlabelled />}
      </KeyedRows>
    </Section>
  );
}
