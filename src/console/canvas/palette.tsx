import { ActionIcon, Text, TextInput, ThemeIcon, Tooltip, UnstyledButton } from '@mantine/core';
import { PanelLeftClose, Plus, Search } from 'lucide-react';
import { memo, useState } from 'react';
import { useNodeTypes } from '../ir/node-types.js';
import { LOOKS, lookOf } from './node-look.js';
import classes from './palette.module.css';

export const DRAGGED_TYPE = 'application/x-weft-node-type';

export const Palette = memo(function Palette({ onAdd }: { onAdd(this: void, type: string): void }) {
  const types = useNodeTypes();
  const [isOpen, setOpen] = useState(true);
  const [search, setSearch] = useState('');

  const matches = (...texts: string[]) =>
    texts.some((text) => text.toLowerCase().includes(search.trim().toLowerCase()));
  const found = [...new Set([...LOOKS.keys(), ...types.keys()])]
    .flatMap((type) => types.get(type) ?? [])
    .map(({ type, description }) => ({ type, description, ...lookOf(type) }))
    .filter(({ group, type, title, description }) => group && matches(type, title, description));
  const best = found.find(({ type, title }) => matches(type, title)) ?? found[0];

  const toggle = (
    <Tooltip label={isOpen ? 'Hide the palette' : 'Show the palette'}>
      <ActionIcon
        variant={isOpen ? 'subtle' : 'default'}
        color="gray"
        size={30}
        aria-label={isOpen ? 'Hide the palette' : 'Show the palette'}
        onClick={() => setOpen(!isOpen)}
      >
        {isOpen ? <PanelLeftClose size={16} /> : <Plus size={16} />}
      </ActionIcon>
    </Tooltip>
  );

  return (
    <section className={isOpen ? classes.palette : classes.closed} aria-label="Palette">
      <div className={classes.top}>
        {isOpen && (
          <TextInput
            type="search"
            size="xs"
            aria-label="Search nodes"
            placeholder="Search nodes"
            leftSection={<Search size={14} />}
            value={search}
            onChange={(event) => setSearch(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key !== 'Enter' || event.nativeEvent.isComposing || !search.trim() || !best) return;
              onAdd(best.type);
              setSearch('');
            }}
          />
        )}
        {toggle}
      </div>
      <div className={classes.list} hidden={!isOpen}>
        {[...Map.groupBy(found, ({ group }) => group)].map(([group, entries]) => (
          <div key={group} role="group" aria-label={group}>
            <div className={classes.heading}>{group}</div>
            {entries.map(({ type, title, description, icon: Icon, color }) => (
              <Tooltip key={type} label={description} position="right" multiline maw={260} openDelay={600} fz="xs">
                <UnstyledButton
                  className={classes.entry}
                  aria-label={`Add ${title}`}
                  data-type={type}
                  draggable
                  onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TYPE, type)}
                  onClick={() => onAdd(type)}
                >
                  <ThemeIcon color={color} variant="light" size={22} radius="sm">
                    <Icon size={14} />
                  </ThemeIcon>
                  {title}
                </UnstyledButton>
              </Tooltip>
            ))}
          </div>
        ))}
        {found.length === 0 && (
          <Text size="xs" c="dimmed" p="xs">
            No kind of node matches.
          </Text>
        )}
      </div>
    </section>
  );
});
