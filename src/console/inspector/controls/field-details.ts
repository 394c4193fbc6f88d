import { type Json, type JsonObject, own } from '../../api/json.js';
import { objectIn } from '../loose.js';

/** A form's defaults are values, and only the top of the state has inputs, reducers and scopes. */
export type FieldPlace = 'state' | 'form' | 'inner';

const flag = (title: string, description?: string) => ({
  type: 'boolean',
  default: false,
  title,
  ...(description && { description }),
});

/** The JSON Schema of a constant that this field can hold. An empty one leaves it to be written as JSON. */
function constantOf(field: Json | undefined): JsonObject {
  const { type, items, enum: choices } = objectIn(field);
  if (Array.isArray(choices)) return { enum: choices };
  if (type === 'array') return items ? { type, items: constantOf(items) } : {};
  return type === 'string' || type === 'number' || type === 'integer' || type === 'boolean' ? { type } : {};
}

/** The schema of a field's keys besides `type`, `items` and `properties`: those that suit its type, and any that it has. */
export function detailsOf(field: JsonObject, place: FieldPlace, reducers: Json[]): JsonObject {
  const { type = null } = field;
  const isNumber = type === 'number' || type === 'integer';
  const isState = place === 'state';
  const keys: [key: string, suits: boolean, schema: JsonObject][] = [
    ['required', true, flag('Required')],
    ['sensitive', true, flag('Sensitive', 'Traces do not show it.')],
    [
      'input',
      isState,
      {
        type: 'boolean',
        title: 'A caller may set it',
        description: 'By default, if it is required, or if nothing else gives it a value.',
      },
    ],
    ['title', true, { type: 'string', minLength: 1, description: 'Its label in a form.' }],
    ['description', true, { type: 'string' }],
    ['default', type !== 'file', place === 'form' ? { 'x-weft': { part: 'value', fits: field } } : constantOf(field)],
    ['enum', isNumber || type === 'string', { type: 'array', items: constantOf({ type }) }],
    ['minimum', isNumber, { type: 'number' }],
    ['maximum', isNumber, { type: 'number' }],
    ['maxLength', type === 'string' || type === 'array', { type: 'integer' }],
    ['reducer', isState, { enum: reducers, default: 'replace', description: 'How writes to it add up.' }],
    [
      'scope',
      isState,
      {
        enum: ['conversation'],
        default: 'run',
        description: 'With “conversation”, it is kept between the turns of a chat.',
      },
    ],
  ];
  const shown = keys.filter(([key, suits]) => suits || own(field, key) !== undefined);
  return { properties: Object.fromEntries(shown.map(([key, , schema]) => [key, schema])) };
}
