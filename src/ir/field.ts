import type { Json } from '../base/json.js';

export const fieldTypes = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'file', 'any'] as const;
export type FieldType = (typeof fieldTypes)[number];

/** A field of the state or of a form. Its `items` and `properties` are described in the same way. */
export type Field = {
  type: FieldType;
  required?: boolean;
  input?: boolean;
  default?: Json;
  enum?: Json[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  items?: Field;
  properties?: Fields;
  title?: string;
  description?: string;
  reducer?: string;
  sensitive?: boolean;
  scope?: 'conversation';
};

export type Fields = { [name: string]: Field };
