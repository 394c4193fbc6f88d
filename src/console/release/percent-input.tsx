import { NumberInput, type NumberInputProps } from '@mantine/core';

/** A canary's share. Its value is a text while it is empty. */
export function PercentInput(props: NumberInputProps) {
  return (
    <NumberInput
      label="Share of runs"
      required
      withAsterisk={false}
      min={0}
      max={100}
      clampBehavior="strict"
      allowDecimal={false}
      allowNegative={false}
      rightSection="%"
      {...props}
    />
  );
}
