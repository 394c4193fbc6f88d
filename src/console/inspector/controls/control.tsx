import { createElement } from 'react';
import { type Json, type JsonObject, isObject, own } from '../../api/json.js';
import { markOf } from '../../ir/nodes.js';
import { ConditionControl } from '../conditions/condition-control.js';
import { useForm } from '../form-context.js';
import { textIn } from '../loose.js';
import { choicesOf, hasType, keysMarked, resolve, variantsOf } from '../schema.js';
import { BodyControl } from './body-control.js';
import type { ControlProps } from './control-props.js';
import { FieldsControl } from './fields-control.js';
import { ListControl } from './list-control.js';
import { MappingControl } from './mapping-control.js';
import { ObjectControl, RecordControl } from './object-control.js';
import { AwaitedPicker, CapabilityPicker, ExitPicker, FieldNamesPicker } from './pickers.js';
import {
  ChoiceControl,
  JsonControl,
  NumberControl,
  SwitchControl,
  TemplateControl,
  TextControl,
} from './plain-controls.js';
import { UnionControl } from './union-control.js';
import { ValueControl } from './value-control.js';

const BY_MARK = new Map(
  Object.entries({
    value: ValueControl,
    mapping: MappingControl,
    assignments: MappingControl,
    fieldNames: FieldNamesPicker,
    template: TemplateControl,
    predicate: ConditionControl,
    targets: ExitPicker,
    capability: CapabilityPicker,
    awaited: AwaitedPicker,
  }),
);

/** The control for a schema: by its mark, or else by its shape. */
export function Control(given: ControlProps) {
  const { root, node } = useForm();
  const schema = resolve(given.schema, root);
  const props = { ...given, schema };
  const { at, value } = props.slot;
  const part = textIn(markOf(schema)?.part) ?? '';
  if (value !== undefined && !canShow(value, schema, part)) return <JsonControl {...props} />;

  const marked = BY_MARK.get(part);
  if (marked) return createElement(marked, props);
  if (part === 'form') return <FieldsControl {...props} place="form" Inner={Control} />;
  if (part === 'body') return <BodyControl {...props} Inner={Control} />;

  const [versioned] = keysMarked(root, 'capability').find(([, { versionKey }]) => versionKey === at.at(-1)) ?? [];
  if (versioned && at.length - 1 === node?.path.length)
    return <CapabilityPicker {...props} versionOf={textIn(own(node.node, versioned)) ?? ''} />;

  const choices = choicesOf(schema);
  if (choices) return <ChoiceControl {...props} choices={choices} />;
  const variants = variantsOf(schema, root);
  if (variants.length > 0) return <UnionControl {...props} variants={variants} Inner={Control} />;

  if (schema.type === 'string') return <TextControl {...props} />;
  if (schema.type === 'number' || schema.type === 'integer') return <NumberControl {...props} />;
  if (schema.type === 'boolean') {
    // Without a default, leaving it unset is a third answer.
    return schema.default === undefined ? (
      <ChoiceControl {...props} choices={[true, false]} />
    ) : (
      <SwitchControl {...props} />
    );
  }
  if (schema.type === 'array' && !schema.prefixItems) return <ListControl {...props} Inner={Control} />;
  if (isObject(schema.properties)) return <ObjectControl {...props} recurs={'$ref' in given.schema} Inner={Control} />;
  if (isObject(schema.additionalProperties)) return <RecordControl {...props} Inner={Control} />;
  return <JsonControl {...props} />;
}

/** What a draft holds in the wrong shape is shown as the JSON that it is, so that nothing is hidden or lost. */
function canShow(value: Json, schema: JsonObject, part: string): boolean {
  const namesOnly = part === 'targets' || part === 'fieldNames';
  return hasType(value, schema.type) && (!namesOnly || [value].flat().every((name) => typeof name === 'string'));
}
