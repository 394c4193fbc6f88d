import { Anchor, Group, Text, TextInput, ThemeIcon, Title } from '@mantine/core';
import { useState } from 'react';
import { lookOf } from '../canvas/node-look.js';
import { useNodeTypes } from '../ir/node-types.js';
import type { PlacedNode } from '../ir/nodes.js';
import { useInput } from './controls/control-props.js';
import { TextControl } from './controls/plain-controls.js';
import { UnplacedFindings } from './findings.js';
import { useForm } from './form-context.js';
import classes from './inspector.module.css';
import { textIn } from './loose.js';
import { type Slot, slotAt } from './slot.js';

interface Props {
  placed: PlacedNode;
  slot: Slot;
  onRename(this: void, id: string): void;
}

export function NodeHeading({ placed: { id, type, parent }, slot, onRename }: Props) {
  const { onSelect } = useForm();
  const description = useNodeTypes().get(type)?.description;
  const { title, icon: Icon, color } = lookOf(type);
  return (
    <>
      <div>
        <Group gap="xs" wrap="nowrap" mb={4}>
          <ThemeIcon variant="light" size={26} color={color}>
            <Icon size={15} />
          </ThemeIcon>
          <Title order={2} size="h5" flex="1 0 auto">
            {title}
          </Title>
          <Anchor component="button" type="button" size="xs" truncate onClick={() => onSelect(parent?.id ?? null)}>
            {parent ? `In ${textIn(parent.node.name) ?? parent.id}` : 'Workflow settings'}
          </Anchor>
        </Group>
        <Text size="xs" c="dimmed">
          {description ?? 'This server does not know this type of node.'}
        </Text>
      </div>
      <UnplacedFindings />
      <Group grow gap="xs" align="flex-start">
        <TextControl slot={slotAt(slot, 'name')} schema={{ minLength: 1, default: id }} label="Name" />
        <IdInput id={id} slot={slotAt(slot, 'id')} onRename={onRename} />
      </Group>
    </>
  );
}

/** An id changes when it has been typed in full, since every exit that names it changes with it. */
function IdInput({ id, slot, onRename }: { id: string } & Omit<Props, 'placed'>) {
  const { nodes } = useForm();
  const input = useInput({ slot, label: 'Id' });
  const [typed, setTyped] = useState<string>();
  const text = typed ?? id;
  const isTaken = text !== id && nodes.some((other) => other.id === text);
  const problem = isTaken ? 'Another node has this id.' : text.trim() === '' ? 'A node needs an id.' : undefined;

  function commit() {
    if (problem) return;
    setTyped(undefined);
    if (text !== id) onRename(text);
  }

  return (
    <TextInput
      {...input}
      spellCheck={false}
      classNames={{ input: classes.code }}
      error={problem ?? input.error}
      value={text}
      onChange={({ currentTarget }) => setTyped(currentTarget.value)}
      onBlur={commit}
      onKeyDown={({ key, nativeEvent }) => {
        if (key === 'Enter' && !nativeEvent.isComposing) commit();
        if (key === 'Escape') setTyped(undefined);
      }}
    />
  );
}
