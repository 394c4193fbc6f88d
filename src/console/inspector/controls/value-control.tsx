import { Menu, NativeSelect, Stack, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type Json, own } from '../../api/json.js';
import { markOf } from '../../ir/nodes.js';
import { CompletingInput } from '../fields/completing-input.js';
import classes from '../inspector.module.css';
import { listIn, numberIn, textsIn } from '../loose.js';
import { AddButton, IconButton, RemoveButton } from '../parts/buttons.js';
import { KeyedRows } from '../parts/keyed-rows.js';
import { type Slot, pointerOf, slotAt } from '../slot.js';
import { useTyped } from '../use-typed.js';
import { type ControlProps, emptied, useInput } from './control-props.js';
import { JsonControl } from './plain-controls.js';
import { KINDS, type Kind, convert, kindOf, sourceOf } from './value-kinds.js';

const PLACEHOLDERS: Partial<Record<Kind, string>> = { expression: '$.price * 2', number: 'A number, or $.field' };

/** A path, a template, an expression or a constant. The first two are told apart by what is typed, as the language does. */
export function ValueControl(props: ControlProps) {
  const { slot, schema, label, need } = props;
  const { value } = slot;
  const input = useInput(props);
  const fits = markOf(schema)?.fits;
  const [text, keep] = useTyped(value, sourceOf(value));
  // On its way to a number, what is typed may be none: "", "-", "1e".
  const [chosenNumber, setChosenNumber] = useState<boolean>();
  const wantsNumber =
    typeof value === 'number' || (chosenNumber ?? ['number', 'integer'].includes(textsIn(own(fits, 'type'))[0] ?? ''));
  const kind = value === undefined || value === '' ? (wantsNumber ? 'number' : 'text') : kindOf(value);

  function type(next: string) {
    const constant = (wantsNumber ? numberIn(next) : undefined) ?? (next || emptied(props));
    const typed = kind === 'expression' ? { $expr: next } : constant;
    setChosenNumber(wantsNumber);
    keep(next, typed);
    slot.set(typed, pointerOf(slot.at));
  }

  function choose(next: Kind | undefined) {
    setChosenNumber(next && next === 'number');
    if (next === kind) return;
    const converted = next && convert(value, next);
    slot.set(converted === '' ? emptied(props) : converted);
  }

  const framed = {
    ...input,
    leftSectionPointerEvents: 'all' as const,
    leftSection: (
      <KindMenu
        kind={kind}
        of={label}
        mayUnset={!need && value !== undefined}
        onChoose={input.readOnly ? undefined : choose}
      />
    ),
  };
  if (kind === 'boolean') {
    const { readOnly, ...rest } = framed;
    return (
      <NativeSelect
        {...rest}
        disabled={readOnly}
        data={['Yes', 'No']}
        value={value ? 'Yes' : 'No'}
        onChange={({ currentTarget }) => slot.set(currentTarget.value === 'Yes')}
      />
    );
  }
  if (kind === 'list' || kind === 'object' || kind === 'literal' || kind === 'null') {
    return (
      <>
        <TextInput {...framed} readOnly variant="filled" value={KINDS[kind].label} />
        {kind !== 'null' && (
          <Stack gap={6} role="group" aria-label={`Content of ${label}`} className={classes.nested}>
            <Content slot={slot} kind={kind} />
          </Stack>
        )}
      </>
    );
  }
  return (
    <CompletingInput
      {...framed}
      syntax={kind === 'expression' ? 'expression' : 'value'}
      choices={textsIn(own(fits, 'enum'))}
      placeholder={PLACEHOLDERS[kind] ?? 'Text, or $.field'}
      classNames={{ input: kind === 'text' ? undefined : classes.code }}
      value={text}
      onChange={type}
    />
  );
}

/** A value in a row. `fits` is the field that it goes to. */
export function HeldValue({ slot, label, fits = null }: { slot: Slot; label: string; fits?: Json }) {
  return <ValueControl slot={slot} schema={{ 'x-weft': { fits } }} label={label} need="held" unlabelled />;
}

function Content({ slot, kind }: { slot: Slot; kind: Kind }) {
  if (kind === 'literal') return <JsonControl slot={slotAt(slot, '$literal')} label="JSON" need="held" unlabelled />;
  if (kind === 'object') {
    return (
      <KeyedRows slot={slot} noun="key" blank="">
        {(inner, name) => <HeldValue slot={inner} label={`Value of ${name}`} />}
      </KeyedRows>
    );
  }
  const items = listIn(slot.value);
  return (
    <>
      {items.map((_, index) => (
        <div key={index} className={classes.item}>
          <HeldValue slot={slotAt(slot, index)} label={`Item ${index + 1}`} />
          <RemoveButton what={`item ${index + 1}`} onClick={() => slot.set(items.toSpliced(index, 1))} />
        </div>
      ))}
      <AddButton onClick={() => slot.set([...items, ''])}>Add item</AddButton>
    </>
  );
}

function KindMenu({
  kind,
  of,
  mayUnset,
  onChoose,
}: {
  kind: Kind;
  of: string;
  mayUnset: boolean;
  onChoose?(this: void, kind: Kind | undefined): void;
}) {
  const { icon: Icon, label } = KINDS[kind];
  if (!onChoose) return <Icon size={14} role="img" aria-label={label} />;
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <IconButton icon={Icon} label={`Kind of value: ${label}`} aria-description={of} />
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(KINDS).map(([name, other]) => (
          <Menu.Item key={name} fz="xs" leftSection={<other.icon size={14} />} onClick={() => onChoose(name as Kind)}>
            {other.label}
          </Menu.Item>
        ))}
        {mayUnset && (
          <Menu.Item fz="xs" c="dimmed" onClick={() => onChoose(undefined)}>
            Leave it unset
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
