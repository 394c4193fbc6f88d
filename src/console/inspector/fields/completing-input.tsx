import { Combobox, Textarea, type TextareaProps, useCombobox } from '@mantine/core';
import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from 'react';
import classes from '../inspector.module.css';
import { TYPE_NAMES } from '../wording.js';
import { type Completion, type Syntax, complete } from './complete.js';
import { useReadable } from './readable.js';

interface Props extends Omit<TextareaProps, 'value' | 'onChange'> {
  syntax: Syntax;
  value: string;
  onChange(this: void, text: string): void;
  /** Whole texts to offer where no field is being named. */
  choices?: string[];
}

/** Text that offers the fields that can be read, as one is being named. */
export function CompletingInput({ syntax, value, onChange, choices = [], ...rest }: Props) {
  const readable = useReadable();
  const listId = useId();
  const [asked, setAsked] = useState<{ caret: number; active: number }>();
  const input = useRef<HTMLTextAreaElement>(null);
  const caretToSet = useRef<number>(undefined);

  const offered = asked && !rest.readOnly ? offer(asked.caret) : [];
  const active = Math.min(asked?.active ?? 0, offered.length - 1);
  const isOpen = offered.length > 0;
  const store = useCombobox({ opened: isOpen });
  const activeId = isOpen ? `${listId}-${active}` : undefined;

  useLayoutEffect(() => {
    if (caretToSet.current !== undefined) input.current?.setSelectionRange(caretToSet.current, caretToSet.current);
    caretToSet.current = undefined;
  });
  useLayoutEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: 'nearest' });
  }, [activeId]);

  function offer(caret: number): Completion[] {
    const fields = complete(value, caret, syntax, readable);
    if (fields.length > 0 || choices.includes(value)) return fields;
    return choices
      .filter((choice) => choice.toLowerCase().includes(value.toLowerCase()))
      .map((text) => ({ label: text, type: undefined, text, caret: text.length }));
  }

  function ask(element: HTMLTextAreaElement) {
    input.current = element;
    setAsked({ caret: element.selectionStart, active: 0 });
  }

  function take(completion: Completion) {
    caretToSet.current = completion.caret;
    setAsked(undefined);
    if (completion.text !== value) onChange(completion.text);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.nativeEvent.isComposing) return;
    const isOneLine = syntax === 'path' || (syntax === 'value' && value.startsWith('$.'));
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === ' ' && event.ctrlKey) ask(event.currentTarget);
    else if (asked && isOpen && step) setAsked({ ...asked, active: (active + step + offered.length) % offered.length });
    else if (isOpen && event.key === 'Enter') take(offered[active]!);
    else if (isOpen && event.key === 'Escape') setAsked(undefined);
    else if (!(isOneLine && event.key === 'Enter')) {
      if (/^(Arrow|Home|End|Page)/.test(event.key)) setAsked(undefined);
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <Combobox
      store={store}
      size="xs"
      width={300}
      position="bottom-start"
      onOptionSubmit={(index) => take(offered[Number(index)]!)}
    >
      <Combobox.DropdownTarget>
        <Textarea
          autosize
          maxRows={18}
          spellCheck={false}
          {...rest}
          value={value}
          aria-autocomplete="list"
          aria-controls={isOpen ? listId : undefined}
          aria-activedescendant={activeId}
          onChange={({ currentTarget }) => {
            ask(currentTarget);
            onChange(currentTarget.value);
          }}
          onFocus={({ currentTarget }) => /^(\$\.)?$/.test(value) && ask(currentTarget)}
          onClick={({ currentTarget }) => (/^(\$\.)?$/.test(value) ? ask(currentTarget) : setAsked(undefined))}
          onBlur={() => setAsked(undefined)}
          onKeyDown={onKeyDown}
        />
      </Combobox.DropdownTarget>
      <Combobox.Dropdown onMouseDown={(event) => event.preventDefault()}>
        <Combobox.Options id={listId} aria-label="Suggestions" className={classes.suggestions}>
          {offered.map(({ label, type }, index) => (
            <Combobox.Option
              key={label}
              id={`${listId}-${index}`}
              value={String(index)}
              selected={index === active}
              className={classes.suggestion}
            >
              <span className={classes.code}>{label}</span> <span>{TYPE_NAMES.get(type ?? '')}</span>
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
