import { Group, Input, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ControlProps } from '../controls/control-props.js';
import { FindingLines, useFindingsAt } from '../findings.js';
import classes from '../inspector.module.css';

type Props = Omit<ControlProps, 'schema'> & { action?: ReactNode; children: ReactNode };

/** The label, description and findings of a key that takes several controls. */
export function Section({ slot, label, description, need, unlabelled, action, children }: Props) {
  const findings = useFindingsAt(slot.at);
  return (
    <Stack gap={6} role="group" aria-label={label} className={classes.section}>
      {(!unlabelled || action) && (
        <div>
          <Group justify="space-between" wrap="nowrap">
            <Input.Label labelElement="div" size="xs" required={need === 'required'}>
              {!unlabelled && label}
            </Input.Label>
            {action}
          </Group>
          {description && !unlabelled && <Input.Description size="xs">{description}</Input.Description>}
        </div>
      )}
      {children}
      <FindingLines findings={findings} />
    </Stack>
  );
}
