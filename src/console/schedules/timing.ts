export const REPEATS = {
  hourly: 'Every hour',
  daily: 'Every day',
  weekdays: 'Monday to Friday',
  weekly: 'Every week',
  monthly: 'Every month',
  cron: 'By a cron expression',
};
export const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** Every control keeps its value while another `repeat` hides it. */
export interface Timing {
  repeat: keyof typeof REPEATS;
  /** Past the hour, for `hourly`. */
  minute: string;
  /** As 07:30. */
  time: string;
  /** 0 is Sunday. */
  weekday: string;
  /** Of the month, or L for its last. */
  day: string;
  cron: string;
}

const PLAIN = /^([1-5]?\d) (\*|1?\d|2[0-3]) (\*|L|[1-9]|[12]\d|3[01]) \* (\*|[0-6]|1-5)$/;

/** An expression that no preset would write stays one. */
export function readTiming(cron: string): Timing {
  const timing: Timing = { repeat: 'cron', minute: '0', time: '09:00', weekday: '1', day: '1', cron };
  const [, minute, hour = '', day = '', weekday = ''] = PLAIN.exec(cron) ?? [];
  if (minute === undefined) return timing;
  if (hour === '*') return day === '*' && weekday === '*' ? { ...timing, repeat: 'hourly', minute } : timing;
  const time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  if (day !== '*') return weekday === '*' ? { ...timing, repeat: 'monthly', time, day } : timing;
  if (weekday === '*') return { ...timing, repeat: 'daily', time };
  return weekday === '1-5' ? { ...timing, repeat: 'weekdays', time } : { ...timing, repeat: 'weekly', time, weekday };
}

export function toCron({ repeat, minute, time, weekday, day, cron }: Timing): string {
  if (repeat === 'cron') return cron;
  if (repeat === 'hourly') return `${Number(minute)} * * * *`;
  const days = { daily: '* * *', weekdays: '* * 1-5', weekly: `* * ${weekday}`, monthly: `${day} * *` };
  return `${time.split(':').map(Number).toReversed().join(' ')} ${days[repeat]}`;
}

export function describeCron(cron: string): string {
  const { repeat, minute, time, weekday, day } = readTiming(cron);
  return {
    cron,
    hourly: `Every hour at :${minute.padStart(2, '0')}`,
    daily: `Every day at ${time}`,
    weekdays: `Monday to Friday at ${time}`,
    weekly: `Every ${WEEKDAYS[Number(weekday)]} at ${time}`,
    monthly: `${day === 'L' ? 'The last day' : `Day ${day}`} of each month at ${time}`,
  }[repeat];
}
