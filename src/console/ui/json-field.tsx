import { Textarea, type TextareaProps } from '@mantine/core';
import { useState } from 'react';
import type { Json } from '../api/json.js';

interface Props extends Omit<TextareaProps, 'value' | 'onChange'> {
  value: Json | undefined;
  /** Called only with valid JSON, or with undefined when it is emptied. While it is invalid, its form is too. */
  onChange(this: void, value: Json | undefined): void;
}

const print = (value: Json | undefined) => (value === undefined ? '' : JSON.stringify(value, null, 2));

export function JsonField({ value, onChange, error, ...rest }: Props) {
  const printed = print(value);
  const [typed, setTyped] = useState({ text: printed, over: printed, problem: '' });
  const { text, problem } = typed.over === printed ? typed : { text: printed, problem: '' };

  function type(next: string) {
    try {
      const parsed = next.trim() === '' ? undefined : (JSON.parse(next) as Json);
      setTyped({ text: next, over: print(parsed), problem: '' });
      onChange(parsed);
    } catch (cause) {
      setTyped({ text: next, over: printed, problem: `This is not JSON. ${(cause as Error).message}` });
    }
  }

  return (
    <Textarea
      autosize
      minRows={3}
      maxRows={16}
      spellCheck={false}
      styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 12 } }}
      {...rest}
      ref={(element) => element?.setCustomValidity(problem)}
      value={text}
      error={problem || error}
      onChange={({ currentTarget }) => type(currentTarget.value)}
    />
  );
}
