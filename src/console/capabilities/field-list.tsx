import {
  Anchor,
  Box,
  Checkbox,
  NumberInput,
  PasswordInput,
  Select,
  Stack,
  Text,
  TextInput,
  Textarea,
} from '@mantine/core';
import type { ChangeEvent } from 'react';
import type { Refusal } from '../api/use-action.js';
import { JsonField } from '../ui/json-field.js';
import { type ControlProps, type Edits, type Field, valueOf } from './fields.js';
import { PairsControl } from './pairs-control.js';

interface Props {
  fields: Field[];
  edits: Edits;
  onChange(this: void, edits: Edits): void;
  refusals: Refusal[];
  isUpdate?: boolean;
}

export function FieldList({ fields, edits, onChange, refusals, isUpdate }: Props) {
  function show(field: Field, index: number) {
    const { path, label, description } = field;
    const isStored = isUpdate && field.writeOnly;
    const isRemoved = isStored && edits[path] === null;
    return (
      <Box key={path} pos="relative">
        <Control
          field={field}
          {...{ label, description }}
          data-autofocus={(index === 0 && !field.advanced) || undefined}
          placeholder={isRemoved ? 'Will be removed' : isStored ? 'Unchanged' : field.placeholder}
          required={field.required && !isStored}
          disabled={isRemoved}
          error={refusals.some((refusal) => refusal.path === path)}
          value={valueOf(field, edits)}
          onChange={(value) => onChange({ ...edits, [path]: value })}
        />
        {isStored && !field.required && (
          <Anchor
            component="button"
            type="button"
            size="xs"
            pos="absolute"
            top={4}
            right={0}
            aria-label={`${isRemoved ? 'Keep' : 'Remove'} the stored ${label}`}
            onClick={() => onChange({ ...edits, [path]: isRemoved ? undefined : null })}
          >
            {isRemoved ? 'Keep' : 'Remove'}
          </Anchor>
        )}
      </Box>
    );
  }

  const advanced = fields.filter((field) => field.advanced);
  return (
    <>
      {fields.filter((field) => !field.advanced).map(show)}
      {advanced.length > 0 && (
        <details onInvalidCapture={({ currentTarget }) => void (currentTarget.open = true)}>
          <Text component="summary" size="sm" fw={500} style={{ cursor: 'pointer' }}>
            More settings
          </Text>
          <Stack mt="sm">{advanced.map(show)}</Stack>
        </details>
      )}
    </>
  );
}

function Control({ field: { control, options }, value, onChange, ...common }: ControlProps & { field: Field }) {
  const typed = {
    ...common,
    value: (value ?? '') as string,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => onChange(event.currentTarget.value),
  };
  if (options) {
    return (
      <Select
        {...common}
        allowDeselect={!common.required}
        data={options.map(([option, label]) => ({ value: String(option), label }))}
        value={options.find(([option]) => option === value)?.[0].toString() ?? null}
        onChange={(chosen) => onChange(options.find(([option]) => String(option) === chosen)?.[0] ?? '')}
      />
    );
  }
  switch (control) {
    case undefined:
      return <TextInput {...typed} autoComplete="off" spellCheck={false} />;
    case 'long':
    case 'lines':
      return <Textarea {...typed} autosize minRows={2} maxRows={10} />;
    case 'secret':
      return <PasswordInput {...typed} autoComplete="new-password" />;
    case 'number':
      return (
        <NumberInput {...typed} allowNegative={false} hideControls onChange={(number) => onChange(String(number))} />
      );
    case 'check':
      return (
        <Checkbox {...common} checked={value === true} onChange={(event) => onChange(event.currentTarget.checked)} />
      );
    case 'json':
      return (
        <JsonField
          {...common}
          value={value === '' ? undefined : (value ?? undefined)}
          onChange={(json) => onChange(json ?? '')}
        />
      );
    default: {
      const Own = control === 'pairs' ? PairsControl : control;
      return <Own {...common} value={value} onChange={onChange} />;
    }
  }
}
