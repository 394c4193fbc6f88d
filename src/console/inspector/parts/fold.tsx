import { Stack, UnstyledButton } from '@mantine/core';
import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import classes from '../inspector.module.css';
import type { Slot } from '../slot.js';
import { useFold } from './use-fold.js';

/** Keeps the controls of `slots` out of the way, and says how many of them are set. */
export function Fold({ label, slots, children }: { label: string; slots: Slot[]; children: ReactNode }) {
  const [isOpen, toggle] = useFold(slots.map(({ at }) => at));
  const count = slots.filter(({ value }) => value !== undefined).length;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <Stack gap="sm" className={classes.fold}>
      <UnstyledButton className={classes.foldButton} aria-expanded={isOpen} onClick={toggle}>
        <Chevron size={14} />
        {label} {count > 0 && <span className={classes.hint}>{count} set</span>}
      </UnstyledButton>
      {isOpen && children}
    </Stack>
  );
}
