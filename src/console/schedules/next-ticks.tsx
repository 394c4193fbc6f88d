import { Anchor, Popover, Text } from '@mantine/core';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { formatTime } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import type { Schedule } from './use-schedules.js';

const TICKS = graphql(`
  query NextTicks($id: ID!) {
    schedule(id: $id) {
      nextTicks(count: 5)
    }
  }
`);

/** The next tick on the viewer's clock, which opens those after it on the schedule's. */
export function NextTicks({ schedule }: { schedule: Schedule }) {
  return (
    <Popover shadow="md" position="bottom-start" trapFocus returnFocus>
      <Popover.Target>
        <Anchor component="button" size="sm" title="Show the next ticks">
          {formatTime(schedule.nextRunAt)}
        </Anchor>
      </Popover.Target>
      <Popover.Dropdown>
        <Text size="xs" c="dimmed" fw={600} mb={4}>
          Next ticks in {schedule.timeZone}
        </Text>
        <Ticks {...schedule} />
      </Popover.Dropdown>
    </Popover>
  );
}

function Ticks({ id, timeZone }: Schedule) {
  const times = new Intl.DateTimeFormat(undefined, { dateStyle: 'full', timeStyle: 'medium', timeZone });
  return (
    <Loaded reading={useRead(TICKS, { id })}>
      {({ schedule }) =>
        schedule?.nextTicks.map((tick) => (
          <Text key={tick} size="sm">
            {times.format(new Date(tick))}
          </Text>
        ))
      }
    </Loaded>
  );
}
