import { Anchor, Text } from '@mantine/core';
import { useMemo, useState } from 'react';
import { type ControlProps, emptied } from '../controls/control-props.js';
import { CompletingInput } from '../fields/completing-input.js';
import { useForm } from '../form-context.js';
import classes from '../inspector.module.css';
import { textIn } from '../loose.js';
import { Section } from '../parts/section.js';
import { pointerOf } from '../slot.js';
import { useTyped } from '../use-typed.js';
import { type Group, printCondition } from './condition.js';
import { parseCondition } from './parse-condition.js';
import { RuleGroup } from './rule-group.js';

/** The expression stays as it was written until a rule is changed. */
export function ConditionControl(props: ControlProps) {
  const { slot } = props;
  const { readOnly } = useForm();
  const source = textIn(slot.value) ?? '';
  const [group, keep] = useTyped(
    source,
    useMemo(() => parseCondition(source), [source]),
  );
  const [prefersText, setPrefersText] = useState(false);
  const asText = prefersText || !group;

  function build(next: Group, typedIn?: string) {
    const printed = printCondition(next);
    // An empty rule or group that was added changes nothing, not even the spacing.
    if (group && printed === printCondition(group)) return keep(next, source);
    keep(next, printed);
    slot.set(printed || emptied(props), typedIn && `${pointerOf(slot.at)} ${typedIn}`);
  }

  function type(text: string) {
    setPrefersText(true);
    slot.set(text || emptied(props), pointerOf(slot.at));
  }

  const toggle = group && (
    <Anchor component="button" type="button" size="xs" onClick={() => setPrefersText(!asText)}>
      {asText ? 'Show as rules' : 'Show as text'}
    </Anchor>
  );
  return (
    <Section {...props} action={toggle}>
      {asText ? (
        <CompletingInput
          syntax="expression"
          aria-label="Expression"
          placeholder="$.total > 100 && $.risk == 'low'"
          classNames={{ input: classes.code }}
          minRows={2}
          readOnly={readOnly}
          value={source}
          onChange={type}
        />
      ) : (
        <RuleGroup group={group} onChange={build} />
      )}
      {!group && (
        <Text size="xs" c="dimmed">
          This cannot be shown as rules.
        </Text>
      )}
    </Section>
  );
}
