import { Group, Select, TextInput } from '@mantine/core';
import type { ChangeEvent } from 'react';
import { REPEATS, type Timing, WEEKDAYS, toCron } from './timing.js';

const DAYS = [...Array.from({ length: 31 }, (_, index) => String(index + 1)), { value: 'L', label: 'The last' }];

export function TimingFields({ timing, onChange }: { timing: Timing; onChange(this: void, timing: Timing): void }) {
  const { repeat } = timing;
  const typed = (key: keyof Timing) => ({
    required: true,
    value: timing[key],
    onChange: (event: ChangeEvent<HTMLInputElement>) => onChange({ ...timing, [key]: event.currentTarget.value }),
  });
  const chosen = (key: keyof Timing) => ({
    allowDeselect: false,
    value: timing[key],
    onChange: (value: string | null) => onChange({ ...timing, cron: toCron(timing), [key]: value }),
  });

  return (
    <Group grow align="flex-start">
      <Select
        label="Repeat"
        {...chosen('repeat')}
        data={Object.entries(REPEATS).map(([value, label]) => ({ value, label }))}
      />
      {repeat === 'weekly' && (
        <Select
          label="On"
          {...chosen('weekday')}
          data={WEEKDAYS.map((label, index) => ({ value: String(index), label }))}
        />
      )}
      {repeat === 'monthly' && (
        <Select
          label="On day"
          {...chosen('day')}
          data={DAYS}
          description={Number(timing.day) > 28 && 'Shorter months are left out.'}
          inputWrapperOrder={['label', 'input', 'description']}
        />
      )}
      {repeat === 'hourly' ? (
        <TextInput label="Minutes past the hour" type="number" min={0} max={59} {...typed('minute')} />
      ) : repeat === 'cron' ? (
        <TextInput
          label="Expression"
          description="Minute, hour, day of month, month and day of week."
          inputWrapperOrder={['label', 'input', 'description']}
          spellCheck={false}
          {...typed('cron')}
        />
      ) : (
        <TextInput label="At" type="time" {...typed('time')} />
      )}
    </Group>
  );
}
