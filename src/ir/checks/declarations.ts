import type { Json } from '../../base/json.js';
import type { Field, Fields } from '../field.js';
import { type Findings, type Place, quote, within } from '../findings.js';
import type { Outline, Parsing, Part } from '../parsing/outline.js';
import { FieldMismatch, coerce } from '../values/coerce.js';

/** No declared field contradicts itself. */
export function checkStateSchema(outline: Outline, { language, findings }: Parsing): void {
  for (const [name, field] of outline.fields) {
    if (!outline.declared.has(name)) continue;
    const place = within(outline, 'stateSchema', name);
    checkField(name, field, place, findings);
    if (field.scope && outline.path !== '') {
      const message = "A field of a loop's body starts afresh in each pass, so a conversation cannot keep it.";
      findings.error('IR_INVALID', within(place, 'scope'), message, "Declare it in the workflow's own `stateSchema`.");
    }

    const types = language.reducers.get(field.reducer ?? '')?.types;
    if (!types || field.type === 'any' || types.includes(field.type)) continue;
    findings.error(
      'TYPE_MISMATCH',
      within(place, 'reducer'),
      `The reducer ${quote(field.reducer ?? '')} cannot work on a field of type ${field.type}.`,
      `Make the field of type ${types.join(' or ')}, or use another reducer.`,
    );
  }
}

/** A part is found only if it fits its schema. */
export function formOf(part: Part): Fields {
  return part.content as unknown as Fields;
}

export function checkForm(part: Part, node: Place, findings: Findings): void {
  for (const [name, field] of Object.entries(formOf(part))) {
    // A form's own defaults are values, and are checked as such.
    checkField(name, { ...field, default: undefined }, within(node, ...part.at, name), findings);
  }
}

function checkField(name: string, field: Field, place: Place, findings: Findings): void {
  const { minimum = -Infinity, maximum = Infinity, enum: choices = [], items, properties = {} } = field;
  if (minimum > maximum) {
    const message = `No number is both at least ${minimum} and at most ${maximum}.`;
    findings.error('IR_INVALID', within(place, 'minimum'), message, 'Swap `minimum` and `maximum`.');
  }

  const checkFits = (value: Json, target: Field, ...at: PropertyKey[]) => {
    try {
      coerce(value, target, name);
    } catch (error) {
      if (!(error instanceof FieldMismatch)) throw error;
      const hint = `Make it ${error.expected}, or change how the field is declared.`;
      findings.error('TYPE_MISMATCH', within(place, ...at), error.message, hint);
    }
  };
  for (const [index, choice] of choices.entries()) checkFits(choice, { ...field, enum: undefined }, 'enum', index);
  if (field.default !== undefined) checkFits(field.default, field, 'default');

  if (items) checkField(`${name}[]`, items, within(place, 'items'), findings);
  for (const [key, property] of Object.entries(properties)) {
    checkField(`${name}.${key}`, property, within(place, 'properties', key), findings);
  }
}
