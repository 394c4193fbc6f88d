import { Checkbox, NativeSelect, PasswordInput, TextInput, Textarea } from '@mantine/core';
import { type ChangeEvent, useState } from 'react';
import type { Json } from '../api/json.js';
import { JsonField } from '../ui/json-field.js';
import { type ControlProps, shownOf, wordsOf } from './control.js';
import type { FieldOf } from './field.js';
import classes from './forms.module.css';

/** Text that may be longer than this can have several lines. */
const ONE_LINE = 120;

const print = (value: Json | undefined) =>
  value == null ? '' : typeof value === 'string' ? value : JSON.stringify(value);

export function TextControl(props: ControlProps<FieldOf<'text'>>) {
  const { format, maxLength = Infinity, sensitive, default: usual } = props.field;
  const text = print(shownOf(props));
  const set = (next: string) => props.onChange(next === '' && usual === undefined ? undefined : next);
  // The browser's own `maxLength` would cut a pasted text without a word.
  const problem =
    text.length > maxLength && Array.from(text).length > maxLength ? `Use at most ${maxLength} characters.` : '';
  const common = {
    ...wordsOf(props),
    ...(problem && { error: problem }),
    ref: (element: HTMLInputElement | HTMLTextAreaElement | null) => element?.setCustomValidity(problem),
    value: text,
    onChange: ({ currentTarget }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => set(currentTarget.value),
  };

  if (sensitive) return <PasswordInput {...common} autoComplete="new-password" />;
  if (format === 'date-time') {
    const toInstant = (local: string) => local && new Date(local).toISOString();
    return (
      <TextInput
        {...common}
        type="datetime-local"
        max="9999-12-31T23:59"
        value={toLocalTime(text)}
        onChange={({ currentTarget }) => set(toInstant(currentTarget.value))}
      />
    );
  }
  if (format === 'date' || format === 'email') return <TextInput {...common} type={format} />;
  return format || maxLength <= ONE_LINE ? <TextInput {...common} /> : <Textarea {...common} autosize maxRows={12} />;
}

function toLocalTime(instant: string): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function NumberControl(props: ControlProps<FieldOf<'number'>>) {
  const { field, value, onChange } = props;
  const [typed, setTyped] = useState<{ text: string; gave: Json | undefined }>();
  const text = typed && typed.gave === (value ?? undefined) ? typed.text : print(shownOf(props));
  const problem = text.trim() === '' ? '' : problemOf(text, field);
  const Control = field.sensitive ? PasswordInput : TextInput;

  function type(next: string) {
    const gave = next.trim() === '' || problemOf(next, field) ? undefined : Number(next);
    onChange(gave);
    // A required field gets its default back at once, which must not replace what is being typed.
    setTyped({ text: next, gave: gave ?? (field.required ? field.default : undefined) });
  }

  return (
    <Control
      {...wordsOf(props)}
      {...(problem && { error: problem })}
      ref={(element) => element?.setCustomValidity(problem)}
      // A phone's number pad has no minus.
      inputMode={(field.minimum ?? -1) >= 0 ? 'decimal' : 'text'}
      autoComplete="off"
      placeholder={field.sensitive ? undefined : print(field.default)}
      value={text}
      onChange={({ currentTarget }) => type(currentTarget.value)}
    />
  );
}

function problemOf(text: string, { whole, minimum = -Infinity, maximum = Infinity }: FieldOf<'number'>): string {
  const number = Number(text);
  if (!/^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i.test(text)) return 'Enter a number, such as 1250 or 0.5.';
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER) return 'This number is too large to hold exactly.';
  if (whole && !Number.isInteger(number)) return 'Enter a whole number.';
  if (number < minimum) return `Enter ${minimum} or more.`;
  return number > maximum ? `Enter ${maximum} or less.` : '';
}

export function BooleanControl(props: ControlProps) {
  return (
    <Checkbox
      {...wordsOf(props)}
      required={false}
      checked={shownOf(props) === true}
      onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
    />
  );
}

export function ChoiceControl(props: ControlProps<FieldOf<'choice'>>) {
  const { choices, required, default: usual } = props.field;
  const options = new Map(choices.map((choice) => [JSON.stringify(choice), choice]));
  const chosen = JSON.stringify(shownOf(props));
  const none = usual === undefined || !options.has(chosen) ? [{ value: '', label: required ? 'Choose' : 'None' }] : [];
  return (
    <NativeSelect
      {...wordsOf(props)}
      data={[...none, ...[...options].map(([value, choice]) => ({ value, label: print(choice) || value }))]}
      value={options.has(chosen) ? chosen : ''}
      onChange={({ currentTarget }) => props.onChange(options.get(currentTarget.value))}
    />
  );
}

export function JsonControl(props: ControlProps) {
  const { sensitive, default: usual } = props.field;
  const [isTouched, setTouched] = useState(false);
  return (
    <JsonField
      {...wordsOf(props)}
      minRows={1}
      className={sensitive ? classes.concealed : undefined}
      placeholder={usual === undefined || sensitive ? 'JSON, such as "text", 12 or { "a": 1 }' : JSON.stringify(usual)}
      value={(isTouched ? props.value : shownOf(props)) ?? undefined}
      onChange={(next) => (setTouched(true), props.onChange(next))}
    />
  );
}
