import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { type Json, type JsonObject, isObject } from '../api/json.js';
import type { Refusal } from '../api/use-action.js';
import { JsonField } from '../ui/json-field.js';
import { type ControlProps, refusalsAt, wordsOf } from './control.js';
import { Properties } from './field-control.js';
import { readField } from './field.js';
import { completed } from './values.js';

interface Props {
  /** A JSON Schema of an object, as in `Workflow.inputSchema`. For an `Approval.form`, see `schemaOfFields`. */
  schema: Json;
  /** An optional field that nobody has touched is not in it. */
  value: JsonObject;
  onChange(this: void, value: JsonObject): void;
  /** It shows those whose path is within `path`, each beside its field. `refusalsOutside` gives the others. */
  refusals?: Refusal[];
  /** Where the value lies in the mutation's input. */
  path?: string;
}

/** Put it in a `<form>`: the browser then refuses to send that while a field is missing, wrong or uploading. */
export function FieldsForm({ schema, value, onChange, refusals = [], path = 'input' }: Props) {
  const field = useMemo(() => readField(schema), [schema]);
  const whole = completed(field, value);
  const missing = whole === value ? undefined : JSON.stringify(whole);
  const complete = useEffectEvent(() => isObject(whole) && onChange(whole));
  useEffect(() => {
    if (missing) complete();
  }, [missing]);

  const props = {
    label: 'Input',
    path,
    refusals: refusalsAt(refusals, path),
    value: whole,
    onChange: (next: Json | undefined) => onChange(isObject(next) ? next : {}),
  };
  if (field.kind === 'object') return <Properties {...props} field={field} />;
  return <ObjectAsJson {...props} field={field} />;
}

/** For a schema that names no fields. */
function ObjectAsJson(props: ControlProps) {
  const [other, setOther] = useState<{ typed: Json | undefined }>();
  const problem = other?.typed === undefined ? '' : 'This has to be an object, such as { "a": 1 }.';
  return (
    <div ref={(element) => (problem ? element?.querySelector('textarea')?.setCustomValidity(problem) : undefined)}>
      <JsonField
        {...wordsOf(props)}
        {...(problem && { error: problem })}
        required={false}
        value={other ? other.typed : props.value}
        onChange={(typed) => (setOther(isObject(typed) ? undefined : { typed }), props.onChange(typed))}
      />
    </div>
  );
}

export function refusalsOutside(refusals: Refusal[], ...paths: string[]): Refusal[] {
  const inside = paths.flatMap((path) => refusalsAt(refusals, path));
  return refusals.filter((refusal) => !inside.includes(refusal));
}
