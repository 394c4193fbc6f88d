import { NativeSelect, Stack } from '@mantine/core';
import { ChevronUp, SlidersHorizontal } from 'lucide-react';
import { isObject, own } from '../../api/json.js';
import { useNodeTypes } from '../../ir/node-types.js';
import { valueAt } from '../../ir/nodes.js';
import { FindingLines, useFindingsAt } from '../findings.js';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { listIn, objectIn, textIn } from '../loose.js';
import { IconButton, RemoveButton } from '../parts/buttons.js';
import { KeyedRows } from '../parts/keyed-rows.js';
import { Section } from '../parts/section.js';
import { useFold } from '../parts/use-fold.js';
import { propertiesOf } from '../schema.js';
import { type Slot, slotAt } from '../slot.js';
import { TYPE_NAMES } from '../wording.js';
import { type NestingProps, containerOf } from './control-props.js';
import { type FieldPlace, detailsOf } from './field-details.js';
import { Keys, OtherKeys } from './keys.js';
import { JsonControl } from './plain-controls.js';

type Props = Omit<NestingProps, 'schema'> & { place: FieldPlace };
type FieldProps = Pick<Props, 'Inner' | 'place'> & { slot: Slot; name: string };

/** Declares fields: those of the state, of a loop's body, of an approval's form, or of an object in one of them. */
export function FieldsControl({ Inner, place, ...props }: Props) {
  if (props.slot.value !== undefined && !isObject(props.slot.value)) return <JsonControl {...props} />;
  return (
    <Section {...props}>
      <KeyedRows slot={containerOf(props)} noun={place === 'inner' ? 'property' : 'field'} blank={{ type: 'string' }}>
        {(slot, name) => <Field slot={slot} name={name} place={place} Inner={Inner} />}
      </KeyedRows>
    </Section>
  );
}

function Field(props: FieldProps) {
  const { slot, name } = props;
  const [isOpen, toggle] = useFold([slot.at]);
  const findings = useFindingsAt(slot.at);
  const type = textIn(own(slot.value, 'type')) ?? '';
  const options = [...TYPE_NAMES].map(([value, label]) => ({ value, label }));
  const flags = ['required', 'sensitive'].filter((key) => own(slot.value, key) === true);
  return (
    <>
      <div className={classes.fieldType}>
        <NativeSelect
          aria-label={`Type of ${name}`}
          disabled={useForm().readOnly}
          data={TYPE_NAMES.has(type) ? options : [{ value: type, label: type || 'Not set' }, ...options]}
          value={type}
          onChange={({ currentTarget }) => slotAt(slot, 'type').set(currentTarget.value)}
        />
        {slot.value !== undefined && (
          <IconButton
            icon={isOpen ? ChevronUp : SlidersHorizontal}
            label={`Details of ${name}`}
            aria-expanded={isOpen}
            onClick={toggle}
          />
        )}
      </div>
      {flags.length > 0 && !isOpen && <span className={classes.flags}>{flags.join(' · ')}</span>}
      <FindingLines findings={findings} />
      {isOpen && <Details {...props} />}
    </>
  );
}

function Details({ slot, name, place, Inner }: FieldProps) {
  const field = objectIn(slot.value);
  const schema = detailsOf(field, place, useReducers());
  return (
    <Stack gap="xs" role="group" aria-label={`Field ${name}`} className={classes.nested}>
      {(field.type === 'array' || field.items !== undefined) && (
        <div className={classes.row}>
          <span className={classes.rowLabel}>Each item</span>
          <Field slot={slotAt(slot, 'items')} name={`the items of ${name}`} place="inner" Inner={Inner} />
          {field.items !== undefined && (
            <RemoveButton what="the type of its items" onClick={() => slotAt(slot, 'items').set(undefined)} />
          )}
        </div>
      )}
      {(field.type === 'object' || field.properties !== undefined) && (
        <FieldsControl slot={slotAt(slot, 'properties')} label="Properties" place="inner" Inner={Inner} />
      )}
      <Keys slot={slot} schema={schema} Inner={Inner} />
      <OtherKeys slot={slot} known={['type', 'items', 'properties', ...Object.keys(propertiesOf(schema))]} />
    </Stack>
  );
}

/** The deployment's reducers, a plugin's too, are listed in the schema of any type that has a body. */
function useReducers() {
  const lists = [...useNodeTypes().values()].map(({ configSchema }) =>
    valueAt(configSchema, ['$defs', 'stateField', 'properties', 'reducer', 'enum']),
  );
  return listIn(lists.find(Boolean));
}
