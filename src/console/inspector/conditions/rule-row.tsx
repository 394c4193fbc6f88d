import { NativeSelect } from '@mantine/core';
import { CompletingInput } from '../fields/completing-input.js';
import { useReadable } from '../fields/readable.js';
import { fieldAt } from '../fields/scope.js';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { listIn } from '../loose.js';
import { RemoveButton } from '../parts/buttons.js';
import { useTyped } from '../use-typed.js';
import { spell } from '../wording.js';
import { OPERATORS, type Operator, type Rule, pathIn, takesValue } from './condition.js';
import { readOperand, showOperand } from './operand-text.js';

interface Props {
  rule: Rule;
  label: string;
  onChange(this: void, rule: Rule, typedIn?: string): void;
  onRemove?(this: void): void;
}

const operators = Object.entries(OPERATORS).map(([value, label]) => ({ value, label }));

export function RuleRow({ rule, label, onChange, onRemove }: Props) {
  const { readOnly } = useForm();
  const field = fieldAt(useReadable().byPath, pathIn(rule));
  const isText = field?.type === 'string';
  const [text, keep] = useTyped([rule.value, isText], showOperand(rule.value, isText));
  const isLeftOut = rule.field.trim() === '' && text !== '';

  function type(next: string) {
    const value = readOperand(next, isText);
    keep(next, [value, isText]);
    onChange({ ...rule, value }, `${label} value`);
  }

  return (
    <div role="group" aria-label={label} className={classes.rule}>
      <CompletingInput
        syntax="path"
        aria-label="Field"
        placeholder="Choose a field"
        className={classes.ruleField}
        classNames={{ input: classes.code }}
        readOnly={readOnly}
        error={isLeftOut && 'Without a field, this rule is not saved.'}
        value={rule.field}
        onChange={(next) => onChange({ ...rule, field: next }, `${label} field`)}
      />
      {onRemove && <RemoveButton what={label} onClick={onRemove} />}
      <NativeSelect
        aria-label="Operator"
        className={classes.ruleOperator}
        disabled={readOnly}
        data={operators}
        value={rule.operator}
        onChange={({ currentTarget }) => onChange({ ...rule, operator: currentTarget.value as Operator })}
      />
      {takesValue(rule.operator) && (
        <CompletingInput
          syntax="value"
          aria-label="Value"
          placeholder="A value, or $.field"
          choices={field?.type === 'boolean' ? ['true', 'false'] : listIn(field?.enum).map(spell)}
          readOnly={readOnly}
          value={text}
          onChange={type}
        />
      )}
    </div>
  );
}
