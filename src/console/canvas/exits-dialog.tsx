import { Button, Group, Modal, MultiSelect, Stack } from '@mantine/core';
import type { Commands } from './commands.js';
import type { Figure } from './model/figures.js';
import { mayLink } from './model/links.js';

interface Props {
  opened: boolean;
  from: Figure;
  figures: Figure[];
  onLead: Commands['lead'];
  onClose(this: void): void;
}

/** Connects and disconnects without a pointer. It also lists an exit to a node that is missing, which has no edge. */
export function ExitsDialog({ opened, from, figures, onLead, onClose }: Props) {
  const labels = new Map(
    figures
      .filter((to) => mayLink(from, to))
      .map(({ name, placed: { id } }) => [id, name === id ? id : `${name} (${id})`]),
  );
  return (
    <Modal opened={opened} onClose={onClose} title={`Where ${from.name} leads`}>
      <Stack gap="sm">
        {from.ports.map((port, index) => (
          <MultiSelect
            key={port.exit}
            label={port.label}
            placeholder={port.targets.length === 0 ? 'Choose a node' : undefined}
            data={[...new Set([...labels.keys(), ...port.targets])].map((id) => ({
              value: id,
              label: labels.get(id) ?? id,
            }))}
            value={port.targets}
            onChange={(targets) => onLead(from, port, targets)}
            searchable
            selectFirstOptionOnChange
            openOnFocus={false}
            nothingFoundMessage="No such node"
            data-autofocus={index === 0 || undefined}
          />
        ))}
        <Group justify="flex-end">
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
