import { Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { type Json, own } from '../../api/json.js';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { type Slot, slotAt } from '../slot.js';
import { AddButton, RemoveButton } from './buttons.js';
import { type Suggestion, SuggestingInput } from './suggesting-input.js';
import { type Row, useRows } from './use-rows.js';

interface Props {
  slot: Slot;
  /** What a row is called. */
  noun: string;
  blank: Json;
  suggestions?: Suggestion[];
  /** Rows that one click adds. */
  offers?: { name: string; value: Json; isRequired: boolean }[];
  children(this: void, slot: Slot, name: string): ReactNode;
}

/** An object whose keys are the author's own. */
export function KeyedRows({ slot, noun, blank, suggestions = [], offers = [], children }: Props) {
  const { readOnly } = useForm();
  const { rows, add } = useRows(slot);
  const isUnused = ({ name }: Suggestion) => own(slot.value, name) === undefined;
  return (
    <>
      {rows.map((row) => (
        <div key={row.id} className={classes.row}>
          <NameInput row={row} noun={noun} suggestions={suggestions.filter(isUnused)} />
          {children(row.slot, row.text || `the new ${noun}`)}
          <RemoveButton what={row.text || `the new ${noun}`} onClick={row.remove} />
        </div>
      ))}
      {readOnly ? (
        rows.length === 0 && (
          <Text size="xs" c="dimmed">
            None
          </Text>
        )
      ) : (
        <Group gap={4}>
          <AddButton onClick={() => add(blank)}>Add {noun}</AddButton>
          {offers.filter(isUnused).map(({ name, value, isRequired }) => (
            <AddButton key={name} label={`Add ${name}`} onClick={() => slotAt(slot, name).set(value)}>
              <span className={classes.code}>{name}</span>
              {isRequired && <span className={classes.hint}>&nbsp;required</span>}
            </AddButton>
          ))}
        </Group>
      )}
    </>
  );
}

function NameInput({ row, noun, suggestions }: { row: Row; noun: string; suggestions: Suggestion[] }) {
  const [wasLeft, setWasLeft] = useState(false);
  return (
    <SuggestingInput
      aria-label={`Name of the ${noun}`}
      placeholder="Name"
      autoFocus={row.isNew}
      readOnly={useForm().readOnly}
      classNames={{ input: classes.code }}
      comboboxProps={{ width: 240, position: 'bottom-start' }}
      suggestions={suggestions.filter(({ name }) => name.toLowerCase().includes(row.text.toLowerCase()))}
      error={(wasLeft || !row.isNew || row.text !== '') && row.problem}
      value={row.text}
      onChange={row.rename}
      onBlur={() => {
        setWasLeft(true);
        row.settle();
      }}
    />
  );
}
