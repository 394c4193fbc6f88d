import { own } from '../../api/json.js';
import { markOf } from '../../ir/nodes.js';
import { pathOf } from '../fields/paths.js';
import { Reading } from '../fields/readable.js';
import { ERROR_FIELDS } from '../fields/scope.js';
import { useForm } from '../form-context.js';
import { textIn } from '../loose.js';
import { KeyedRows } from '../parts/keyed-rows.js';
import { Section } from '../parts/section.js';
import { propertiesOf, requiredOf } from '../schema.js';
import { type ControlProps, containerOf } from './control-props.js';
import { HeldValue } from './value-control.js';

/** Values by name, or by the field that each is written to. */
export function MappingControl(props: ControlProps) {
  const { scope, calledWith } = useForm();
  const { part, over } = markOf(props.schema) ?? {};
  const { sys: _, ...writable } = scope.state;
  const isInputs = props.slot.at.at(-1) === 'inputMapping';
  const inputs = isInputs ? propertiesOf(calledWith) : {};
  const targets = part === 'assignments' ? writable : inputs;
  const offers = Object.keys(inputs).map((name) => ({
    name,
    value: own(writable, name) === undefined ? '' : pathOf([name]),
    isRequired: requiredOf(calledWith).includes(name),
  }));

  return (
    <Section {...props}>
      <Reading
        over={over === 'result' ? scope.result : over === 'error' ? ERROR_FIELDS : undefined}
        withoutInputs={isInputs}
      >
        <KeyedRows
          slot={containerOf(props)}
          noun={part === 'assignments' ? 'field' : isInputs ? 'input' : 'value'}
          blank=""
          suggestions={Object.entries(targets).map(([name, field]) => ({
            name,
            description: textIn(own(field, 'description')),
          }))}
          offers={offers}
        >
          {(slot, name) => <HeldValue slot={slot} label={`Value of ${name}`} fits={own(targets, name)} />}
        </KeyedRows>
      </Reading>
    </Section>
  );
}
