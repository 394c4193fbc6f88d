import { Group as Line, SegmentedControl, Stack } from '@mantine/core';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { AddButton, RemoveButton } from '../parts/buttons.js';
import { BLANK_RULE, DEEPEST_GROUP, type Group } from './condition.js';
import { RuleRow } from './rule-row.js';

interface Props {
  group: Group;
  /** Where it is among the groups around it, counted from 1. */
  place?: number[];
  onChange(this: void, group: Group, typedIn?: string): void;
  onRemove?(this: void): void;
}

const joins = [
  { value: '&&', label: 'All of these' },
  { value: '||', label: 'Any of these' },
];

export function RuleGroup({ group, place = [], onChange, onRemove }: Props) {
  const { readOnly } = useForm();
  const { join, items } = group;
  const isNested = place.length > 0;
  const label = `Group ${place.join('.')}`;
  const add = (item: Group['items'][number]) => onChange({ join, items: [...items, item] });

  return (
    <Stack gap={8} {...(isNested && { role: 'group', 'aria-label': label, className: classes.nested })}>
      {(items.length > 1 || isNested) && (
        <Line justify="space-between">
          <SegmentedControl
            size="xs"
            aria-label="Rules that have to hold"
            readOnly={readOnly}
            data={joins}
            value={join}
            onChange={(next) => onChange({ items, join: next as Group['join'] })}
          />
          {isNested && onRemove && <RemoveButton what={label} onClick={onRemove} />}
        </Line>
      )}
      {items.map((item, index) => {
        const inner = [...place, index + 1];
        const change = (next: typeof item, typedIn?: string) =>
          onChange({ join, items: items.with(index, next) }, typedIn);
        const remove = items.length > 1 ? () => onChange({ join, items: items.toSpliced(index, 1) }) : undefined;
        return 'join' in item ? (
          <RuleGroup key={index} group={item} place={inner} onChange={change} onRemove={remove} />
        ) : (
          <RuleRow key={index} rule={item} label={`Rule ${inner.join('.')}`} onChange={change} onRemove={remove} />
        );
      })}
      <Line gap={4}>
        <AddButton onClick={() => add(BLANK_RULE)}>Add rule</AddButton>
        {place.length + 1 < DEEPEST_GROUP && (
          <AddButton onClick={() => add({ join: join === '&&' ? '||' : '&&', items: [BLANK_RULE] })}>
            Add group
          </AddButton>
        )}
      </Line>
    </Stack>
  );
}
