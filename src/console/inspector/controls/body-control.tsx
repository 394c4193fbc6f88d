import { Button, Group } from '@mantine/core';
import { useForm } from '../form-context.js';
import { textIn } from '../loose.js';
import { Section } from '../parts/section.js';
import { slotAt } from '../slot.js';
import type { NestingProps } from './control-props.js';
import { FieldsControl } from './fields-control.js';
import { OtherKeys } from './keys.js';

/** A body's nodes are drawn on the canvas, and each has its own form. */
export function BodyControl({ Inner, ...props }: NestingProps) {
  const { slot } = props;
  const { node, nodes, onSelect } = useForm();
  return (
    <Section {...props} need={undefined}>
      <Group gap={4} mb={6}>
        {nodes
          .filter(({ parent }) => parent === node)
          .map((inner) => (
            <Button key={inner.id} variant="default" size="compact-xs" maw="100%" onClick={() => onSelect(inner.id)}>
              {textIn(inner.node.name) ?? inner.id}
            </Button>
          ))}
      </Group>
      <FieldsControl
        slot={slotAt(slot, 'stateSchema')}
        label="Fields of a pass"
        description="They start afresh in each pass."
        place="state"
        Inner={Inner}
      />
      <OtherKeys slot={slot} known={['stateSchema', 'nodes', 'edges']} />
    </Section>
  );
}
