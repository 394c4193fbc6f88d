import { PasswordInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';

/** Its form cannot be sent until both are the same. */
export function NewPassword({ value, onChange }: { value: string; onChange(this: void, value: string): void }) {
  const [repeated, setRepeated] = useInputState('');
  const common = { autoComplete: 'new-password', required: true, withAsterisk: false };
  const problem = repeated === value ? '' : 'The two passwords differ.';
  return (
    <>
      <PasswordInput
        {...common}
        label="New password"
        description="At least 12 characters."
        minLength={12}
        value={value}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      />
      <PasswordInput
        {...common}
        label="Repeat it"
        ref={(input) => input?.setCustomValidity(problem)}
        error={!value.startsWith(repeated) && problem}
        value={repeated}
        onChange={setRepeated}
      />
    </>
  );
}
