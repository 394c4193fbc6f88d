import { Select, Switch, TextInput, Textarea } from '@mantine/core';
import type { ChangeEvent } from 'react';
import type { Json } from '../../api/json.js';
import { JsonField } from '../../ui/json-field.js';
import { CompletingInput } from '../fields/completing-input.js';
import classes from '../inspector.module.css';
import { numberIn, textIn } from '../loose.js';
import { pointerOf } from '../slot.js';
import { useTyped } from '../use-typed.js';
import { spell } from '../wording.js';
import { type ControlProps, emptied, useInput } from './control-props.js';

/** Keys that by their names hold a program. */
const CODE_KEY = /^(source|query|code|script|sql)$/;

const placeholderOf = ({ schema }: ControlProps) => (schema.default === undefined ? undefined : spell(schema.default));

/** A text that may not be empty is a name, and has one line. */
export function TextControl(props: ControlProps) {
  const { slot, schema } = props;
  const input = {
    ...useInput(props),
    placeholder: placeholderOf(props),
    value: textIn(slot.value) ?? '',
    onChange: ({ currentTarget }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      slot.set(currentTarget.value || emptied(props), pointerOf(slot.at)),
  };
  if (schema.minLength) return <TextInput {...input} />;
  const isCode = CODE_KEY.test(String(slot.at.at(-1)));
  return (
    <Textarea
      {...input}
      autosize
      maxRows={24}
      {...(isCode && { minRows: 5, spellCheck: false, classNames: { input: classes.code } })}
    />
  );
}

export function TemplateControl(props: ControlProps) {
  const { slot } = props;
  return (
    <CompletingInput
      {...useInput(props)}
      syntax="template"
      minRows={2}
      placeholder="Type {{ to insert a field"
      value={textIn(slot.value) ?? ''}
      onChange={(text) => slot.set(text || emptied(props), pointerOf(slot.at))}
    />
  );
}

export function NumberControl(props: ControlProps) {
  const { slot, need } = props;
  const input = useInput(props);
  const [text, keep] = useTyped(slot.value, slot.value === undefined ? '' : spell(slot.value));
  const isUsable = (typed: string) => numberIn(typed) !== undefined || (typed === '' && need !== 'held');

  function type(next: string) {
    const value = isUsable(next) ? numberIn(next) : slot.value;
    keep(next, value);
    if (value !== slot.value) slot.set(value, pointerOf(slot.at));
  }

  return (
    <TextInput
      {...input}
      inputMode="decimal"
      placeholder={placeholderOf(props)}
      error={isUsable(text) ? input.error : 'This is not a number, so it is not saved.'}
      value={text}
      onChange={({ currentTarget }) => type(currentTarget.value)}
    />
  );
}

export function SwitchControl(props: ControlProps) {
  const { slot, schema, label, description, need } = props;
  const { readOnly, error } = useInput(props);
  return (
    <Switch
      size="xs"
      label={label}
      description={description}
      error={error}
      disabled={readOnly}
      checked={(slot.value ?? schema.default) === true}
      onChange={({ currentTarget: { checked } }) => slot.set(checked === schema.default && !need ? undefined : checked)}
    />
  );
}

/** A value that is not among the choices stays shown. */
export function ChoiceControl({ choices, ...props }: ControlProps & { choices: Json[] }) {
  const { slot, need } = props;
  const all = slot.value === undefined ? choices : [...choices, slot.value];
  const labels = new Map(all.map((choice) => [JSON.stringify(choice), spell(choice)]));
  const input = useInput(props);
  return (
    <Select
      {...input}
      placeholder={placeholderOf(props) ?? (need ? 'Choose one' : 'Default')}
      data={[...labels].map(([value, label]) => ({ value, label }))}
      allowDeselect={!need}
      clearable={!need && !input.readOnly}
      clearButtonProps={{ 'aria-label': 'Clear' }}
      value={slot.value === undefined ? null : JSON.stringify(slot.value)}
      onChange={(choice) => slot.set(choice === null ? undefined : (JSON.parse(choice) as Json))}
    />
  );
}

export function JsonControl(props: Omit<ControlProps, 'schema'>) {
  const { slot, need } = props;
  const blank = need === 'held' ? null : undefined;
  return (
    <JsonField
      {...useInput(props)}
      minRows={1}
      placeholder="JSON"
      value={slot.value === blank ? undefined : slot.value}
      onChange={(value) => slot.set(value === undefined ? blank : value, pointerOf(slot.at))}
    />
  );
}
