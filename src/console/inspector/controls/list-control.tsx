import { Group, Stack, Text } from '@mantine/core';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { useState } from 'react';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { listIn } from '../loose.js';
import { AddButton, IconButton, RemoveButton } from '../parts/buttons.js';
import { Section } from '../parts/section.js';
import { blankOf, resolve } from '../schema.js';
import { slotAt } from '../slot.js';
import { singular } from '../wording.js';
import { type NestingProps, containerOf } from './control-props.js';

export function ListControl({ Inner, ...props }: NestingProps) {
  const { schema, label } = props;
  const { root, readOnly } = useForm();
  const slot = containerOf(props);
  const items = listIn(slot.value);
  const itemSchema = resolve(schema.items, root);
  const noun = singular(label);
  // An item keeps its key as it moves, and with it the focus and whatever is half typed in it.
  const [order, setOrder] = useState<number[]>([]);
  const keys = items.map((_, index) => order[index] ?? Math.max(0, ...order) + 1 + index);

  function rearrange(change: <Item>(list: Item[]) => Item[]) {
    setOrder(change(keys));
    slot.set(change(items));
  }

  function move(from: number, to: number) {
    if (to >= 0 && to < items.length) rearrange((list) => list.with(from, list[to]!).with(to, list[from]!));
  }

  return (
    <Section {...props}>
      {keys.map((key, index) => {
        const name = `${noun} ${index + 1}`;
        const control = <Inner slot={slotAt(slot, index)} schema={itemSchema} label={name} need="held" unlabelled />;
        const buttons = !readOnly && (
          <Group gap={0} wrap="nowrap" align="flex-start">
            {items.length > 1 && (
              <>
                <IconButton
                  icon={ArrowUp}
                  label={`Move ${name} up`}
                  aria-disabled={index === 0}
                  onClick={() => move(index, index - 1)}
                />
                <IconButton
                  icon={ArrowDown}
                  label={`Move ${name} down`}
                  aria-disabled={index === items.length - 1}
                  onClick={() => move(index, index + 1)}
                />
              </>
            )}
            <RemoveButton what={name} onClick={() => rearrange((list) => list.toSpliced(index, 1))} />
          </Group>
        );
        return itemSchema.type === 'object' ? (
          <Stack key={key} gap={2} className={classes.card}>
            <Group justify="space-between" mih={30}>
              <Text size="xs" fw={600} c="dimmed">
                {name}
              </Text>
              {buttons}
            </Group>
            {control}
          </Stack>
        ) : (
          <div key={key} className={classes.item}>
            {control}
            {buttons}
          </div>
        );
      })}
      {readOnly && items.length === 0 && (
        <Text size="xs" c="dimmed">
          None
        </Text>
      )}
      {items.length < Number(schema.maxItems ?? Infinity) && (
        <AddButton onClick={() => slot.set([...items, blankOf(itemSchema, root)])}>Add {noun.toLowerCase()}</AddButton>
      )}
    </Section>
  );
}
