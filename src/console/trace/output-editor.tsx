import { Checkbox, Fieldset, NumberInput, SegmentedControl, Stack, Textarea } from '@mantine/core';
import { useState } from 'react';
import { type Json, type JsonObject, isObject, own, withKey } from '../api/json.js';
import { JsonField } from '../ui/json-field.js';

interface Props {
  value: Json | undefined;
  onChange(this: void, value: Json | undefined): void;
}

const MOST_FIELDS = 30;
const MOST_LEVELS = 3;

function hasFields(value: Json | undefined): value is JsonObject {
  const count = isObject(value) ? Object.keys(value).length : 0;
  return count > 0 && count <= MOST_FIELDS;
}

export function OutputEditor({ value, onChange }: Props) {
  // The controls follow the value as it was when they appeared, so that none changes its kind while it is typed in.
  const [shape, setShape] = useState(hasFields(value) ? value : undefined);
  return (
    <Stack gap="xs">
      <SegmentedControl
        aria-label="Edit as"
        size="xs"
        mr="auto"
        data={[
          { value: 'Fields', label: 'Fields', disabled: !hasFields(value) },
          { value: 'JSON', label: 'JSON' },
        ]}
        value={shape ? 'Fields' : 'JSON'}
        onChange={(mode) => setShape(mode === 'Fields' && hasFields(value) ? value : undefined)}
      />
      {shape ? (
        <Fields shape={shape} level={1} value={value} onChange={onChange} />
      ) : (
        <JsonField label="Output" required value={value} onChange={onChange} />
      )}
    </Stack>
  );
}

function Fields({ shape, level, value, onChange }: Props & { shape: JsonObject; level: number }) {
  return (
    <Stack gap="xs">
      {Object.entries(shape).map(([key, like]) => (
        <Field
          key={key}
          label={key}
          like={like}
          level={level}
          value={own(value, key)}
          onChange={(next) => onChange(withKey(isObject(value) ? value : {}, key, next))}
        />
      ))}
    </Stack>
  );
}

function Field({ label, like, level, value, onChange }: Props & { label: string; like: Json; level: number }) {
  if (typeof like === 'string') {
    const text = typeof value === 'string' ? value : '';
    return (
      <Textarea
        label={label}
        autosize
        maxRows={8}
        value={text}
        onChange={(event) => onChange(event.currentTarget.value)}
      />
    );
  }
  if (typeof like === 'number') {
    // Mantine gives text for what is empty or half typed, such as "1.".
    const read = (typed: string | number) => (typed === '' || Number.isNaN(Number(typed)) ? null : Number(typed));
    return <NumberInput label={label} hideControls defaultValue={like} onChange={(typed) => onChange(read(typed))} />;
  }
  if (typeof like === 'boolean') {
    return (
      <Checkbox label={label} checked={value === true} onChange={(event) => onChange(event.currentTarget.checked)} />
    );
  }
  if (hasFields(like) && level < MOST_LEVELS) {
    return (
      <Fieldset legend={label} p="sm" pt={4}>
        <Fields shape={like} level={level + 1} value={value} onChange={onChange} />
      </Fieldset>
    );
  }
  return <JsonField label={label} description="As JSON" minRows={1} value={value} onChange={onChange} />;
}
