import { NativeSelect } from '@mantine/core';
import { useState } from 'react';
import { type JsonObject, isObject, own } from '../../api/json.js';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { objectIn, textIn } from '../loose.js';
import { blankOf, isMeantAs, propertiesOf, requiredOf } from '../schema.js';
import { TYPE_NAMES, labelOf, spell } from '../wording.js';
import type { NestingProps } from './control-props.js';
import { JsonControl } from './plain-controls.js';

const UNSET = -1;

/** A choice of variant, and under it the control of the one that is chosen. */
export function UnionControl({ Inner, variants, ...props }: NestingProps & { variants: JsonObject[] }) {
  const { slot, label, description, need, unlabelled } = props;
  const { value } = slot;
  const { root, readOnly } = useForm();
  const [chosen, setChosen] = useState(UNSET);
  const meant = variants.filter((variant) => value !== undefined && isMeantAs(value, variant));
  const hasItsKeys = (variant: JsonObject) => requiredOf(variant).every((key) => own(value, key) !== undefined);
  const variant = meant.find((other) => other === variants[chosen]) ?? meant.find(hasItsKeys) ?? meant[0];

  function choose(index: number) {
    const next = variants[index];
    const blank = next && blankOf(next, root);
    const shared = Object.entries(objectIn(value)).filter(([key]) => {
      const property = own(propertiesOf(next), key);
      return property !== undefined && own(property, 'const') === undefined;
    });
    setChosen(index);
    slot.set(isObject(blank) ? { ...blank, ...Object.fromEntries(shared) } : blank);
  }

  if (value !== undefined && !variant) return <JsonControl {...props} />;
  const options = variants.map((other, index) => ({ value: String(index), label: nameOf(other) }));
  return (
    <div className={classes.union}>
      <NativeSelect
        {...(unlabelled
          ? { 'aria-label': `Kind of ${label}` }
          : { label, description, withAsterisk: need === 'required' })}
        disabled={readOnly}
        data={need && variant ? options : [{ value: String(UNSET), label: 'Not set' }, ...options]}
        value={variant ? variants.indexOf(variant) : UNSET}
        onChange={({ currentTarget }) => choose(Number(currentTarget.value))}
      />
      {variant && variant.type !== 'null' && (
        <Inner slot={slot} schema={variant} label={unlabelled ? label : `Value of ${label}`} need="held" unlabelled />
      )}
    </div>
  );
}

function nameOf(variant: JsonObject): string {
  const properties = propertiesOf(variant);
  const tag = [variant, ...Object.values(properties)]
    .map((schema) => own(schema, 'const'))
    .find((found) => found !== undefined);
  if (typeof variant.title === 'string') return variant.title;
  if (tag !== undefined) return spell(tag);
  if (variant.type === 'null') return 'Nothing';
  return Object.keys(properties).map(labelOf).join(', ') || (TYPE_NAMES.get(textIn(variant.type) ?? '') ?? 'Anything');
}
