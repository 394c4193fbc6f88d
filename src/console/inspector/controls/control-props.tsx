import type { ComponentType } from 'react';
import type { JsonObject } from '../../api/json.js';
import { FindingLines, useFindingsAt } from '../findings.js';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { type Slot, unsetWhenEmpty } from '../slot.js';

export interface ControlProps {
  slot: Slot;
  schema: JsonObject;
  label: string;
  description?: string;
  /** What is `held` is an item or a row, which would vanish under the caret if its control unset it. */
  need?: 'required' | 'held';
  /** Its place says what it is, so the label is only for assistive technology. */
  unlabelled?: boolean;
}

/** A control of controls is handed the one that chooses among them all, which it cannot import. */
export type NestingProps = ControlProps & { Inner: ComponentType<ControlProps> };

/** What to write for a text that has been emptied. */
export const emptied = ({ need }: Pick<ControlProps, 'need'>) => (need ? '' : undefined);

/** The slot of a list or an object. One that is optional goes with its last item. */
export const containerOf = ({ slot, need }: Pick<ControlProps, 'slot' | 'need'>) =>
  need ? slot : unsetWhenEmpty(slot);

/** The props that every input takes. */
export function useInput({ slot, label, description, need, unlabelled }: Omit<ControlProps, 'schema'>) {
  const findings = useFindingsAt(slot.at);
  const onlyWarns = findings.length > 0 && findings.every(({ severity }) => severity === 'WARNING');
  return {
    ...(unlabelled ? { 'aria-label': label } : { label, description, withAsterisk: need === 'required' }),
    readOnly: useForm().readOnly,
    error: findings.length > 0 ? <FindingLines findings={findings} /> : undefined,
    className: onlyWarns ? classes.warned : undefined,
  };
}
