import { Button, CloseButton, Group, Input, Stack } from '@mantine/core';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Json, isObject, own, withKey } from '../api/json.js';
import type { Refusal } from '../api/use-action.js';
import { Message } from '../ui/message.js';
import { type ControlProps, refusalsAt, shownOf } from './control.js';
import type { FieldOf } from './field.js';
import { FileControl } from './file-controls.js';
import classes from './forms.module.css';
import { BooleanControl, ChoiceControl, JsonControl, NumberControl, TextControl } from './scalar-controls.js';

function FieldControl(given: ControlProps) {
  const { field } = given;
  const [mended, setMended] = useState<Refusal[]>([]);
  if (field.kind === 'object') return <ObjectControl {...given} field={field} />;
  if (field.kind === 'list' && field.items.kind !== 'file') return <ListControl {...given} field={field} />;

  const props = {
    ...given,
    refusals: given.refusals.filter((refusal) => !mended.includes(refusal)),
    onChange: (value: Json | undefined) => (setMended(given.refusals), given.onChange(value)),
  };
  switch (field.kind) {
    case 'text':
      return <TextControl {...props} field={field} />;
    case 'number':
      return <NumberControl {...props} field={field} />;
    case 'choice':
      return <ChoiceControl {...props} field={field} />;
    case 'boolean':
      return <BooleanControl {...props} />;
    case 'json':
      return <JsonControl {...props} />;
    case 'file':
    case 'list':
      return <FileControl {...props} />;
  }
}

export function Properties(props: ControlProps<FieldOf<'object'>>) {
  const { field, path, refusals, onChange } = props;
  const shown = shownOf(props);
  const object = isObject(shown) ? shown : {};

  function set(name: string, value: Json | undefined) {
    const next = withKey(object, name, value);
    onChange(Object.keys(next).length === 0 && field.default === undefined ? undefined : next);
  }

  return (
    <Stack gap="sm">
      {field.properties.map(([name, property]) => (
        <FieldControl
          key={name}
          // What an object requires is asked for only once the object is there.
          field={isObject(shown) ? property : { ...property, required: false }}
          label={property.title ?? name}
          path={`${path}.${name}`}
          refusals={refusalsAt(refusals, `${path}.${name}`)}
          value={own(object, name)}
          onChange={(value) => set(name, value)}
        />
      ))}
      <Unplaced refusals={refusals} parts={field.properties.map(([name]) => `${path}.${name}`)} />
    </Stack>
  );
}

function ObjectControl(props: ControlProps<FieldOf<'object'>>) {
  const { field, label, value, onChange } = props;
  const [resets, setResets] = useState(0);
  return (
    <Part {...props}>
      <div className={classes.nested}>
        <Properties key={resets} {...props} />
        {!field.required && value !== undefined && (
          <Button
            variant="subtle"
            size="compact-xs"
            mt="xs"
            aria-label={`Reset ${label}`}
            onClick={() => (setResets(resets + 1), onChange(undefined))}
          >
            Reset
          </Button>
        )}
      </div>
    </Part>
  );
}

function ListControl(props: ControlProps<FieldOf<'list'>>) {
  const { field, label, path, refusals, onChange } = props;
  const shown = shownOf(props);
  const items = Array.isArray(shown) ? shown : [];
  // An item keeps its key when one before it goes, and with that its uploads and what is half typed.
  const [known, setKnown] = useState({ keys: [] as number[], next: 0 });
  const keys = items.map((_, index) => known.keys[index] ?? known.next + index);

  function remove(index: number) {
    setKnown({ keys: keys.toSpliced(index, 1), next: known.next + items.length });
    onChange(items.length === 1 && field.default === undefined ? undefined : items.toSpliced(index, 1));
  }

  return (
    <Part {...props}>
      <Stack gap="xs" align="flex-start">
        {items.map((item, index) => (
          <Group key={keys[index]} gap={4} wrap="nowrap" align="flex-start" w="100%">
            <div className={classes.item}>
              <FieldControl
                field={field.items}
                label={`${label} ${index + 1}`}
                hideLabel={field.items.kind !== 'boolean'}
                path={`${path}[${index}]`}
                refusals={refusalsAt(refusals, `${path}[${index}]`)}
                value={item ?? undefined}
                onChange={(value) => onChange(items.with(index, value ?? null))}
              />
            </div>
            <CloseButton mt={4} aria-label={`Remove ${label} ${index + 1}`} onClick={() => remove(index)} />
          </Group>
        ))}
        {items.length < (field.maxItems ?? Infinity) && (
          <Button
            variant="default"
            size="xs"
            leftSection={<Plus size={14} />}
            aria-label={`Add to ${label}`}
            onClick={() => onChange([...items, null])}
          >
            Add
          </Button>
        )}
        <Unplaced refusals={refusals} parts={items.map((_, index) => `${path}[${index}]`)} />
      </Stack>
    </Part>
  );
}

function Part({ field, label, hideLabel, children }: ControlProps & { children: ReactNode }) {
  return (
    <Stack role="group" aria-label={label} gap={4}>
      {!hideLabel && (
        <div>
          <Input.Label labelElement="div">{label}</Input.Label>
          {field.description && <Input.Description>{field.description}</Input.Description>}
        </div>
      )}
      {children}
    </Stack>
  );
}

/** The refusals that none of these parts shows. */
function Unplaced({ refusals, parts }: { refusals: Refusal[]; parts: string[] }) {
  const placed = parts.flatMap((part) => refusalsAt(refusals, part));
  return refusals.map(
    (refusal, index) =>
      !placed.includes(refusal) && (
        <Input.Error key={index}>
          <Message text={refusal.message} />
        </Input.Error>
      ),
  );
}
