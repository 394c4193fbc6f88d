import type { ComponentType } from 'react';
import { type Json, type JsonObject, isObject } from '../api/json.js';

type Group = 'http' | 'stdio' | 'postgres' | 'smtp' | 'webhook';
export type PathOf<Input> = {
  [Key in keyof Input & string]-?: Key extends Group ? `${Key}.${keyof NonNullable<Input[Key]> & string}` : Key;
}[keyof Input & string];

export interface ControlProps {
  label: string;
  description?: string;
  placeholder?: string;
  required?: boolean;
  disabled?: boolean;
  error?: boolean;
  value: Json | undefined;
  onChange(this: void, value: Json): void;
}

/** One control of a form, and the key of a mutation's input that it gives. */
export interface Field<Path extends string = string> {
  /** `variant` is not sent: it chooses which other fields there are. */
  path: Path | 'variant';
  label: string;
  /** By default, a line of text. `lines` gives a list, and `pairs` an object of secrets. */
  control?: 'long' | 'lines' | 'secret' | 'number' | 'check' | 'pairs' | 'json' | ComponentType<ControlProps>;
  /** Makes it a choice. */
  options?: [value: string | boolean, label: string][];
  description?: string;
  placeholder?: string;
  initial?: Json;
  required?: boolean;
  /** The API never returns it, so an edit that leaves it blank keeps it. */
  writeOnly?: boolean;
  advanced?: boolean;
}

/** What has been entered, by path. Null asks for a write-only value to be removed. */
export type Edits = Partial<Record<string, Json>>;

export const valueOf = ({ path, initial }: Field, edits: Edits) => (edits[path] === undefined ? initial : edits[path]);

/** Everything that is filled in or, for an update, only what was changed. */
export function toInput(fields: Field[], edits: Edits, isUpdate: boolean): JsonObject {
  const input: JsonObject = {};
  for (const field of fields) {
    const value = isUpdate ? changeOf(field, edits) : sent(field, valueOf(field, edits));
    if (value === undefined || field.path === 'variant') continue;
    const [key, inner] = field.path.split('.') as [string, string?];
    const group = input[key];
    input[key] = inner ? { ...(isObject(group) && group), [inner]: value } : value;
  }
  return input;
}

function changeOf(field: Field, edits: Edits): Json | undefined {
  const value = sent(field, valueOf(field, edits));
  if (field.writeOnly) return edits[field.path] === null ? null : value;
  return JSON.stringify(value) === JSON.stringify(sent(field, field.initial)) ? undefined : (value ?? null);
}

/** Undefined for a blank. */
function sent({ control }: Field, value: Json | undefined): Json | undefined {
  if (value == null || value === '') return undefined;
  if (control === 'lines') {
    const lines = (value as string).split('\n').filter((line) => line.trim() !== '');
    return lines.length > 0 ? lines.map((line) => line.trim()) : undefined;
  }
  if (control === 'pairs') {
    const pairs = (value as [string, string][]).filter(([name]) => name !== '');
    return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  }
  return control === 'number' ? Number(value) : value;
}

export function nameField(item: unknown): Field<'name'>[] {
  const description = 'What workflows call it. It cannot be changed later.';
  return item ? [] : [{ path: 'name', label: 'Name', required: true, description }];
}

export function descriptionField(item?: { description?: string | null }): Field<'description'> {
  return { path: 'description', label: 'Description', control: 'long', initial: item?.description };
}

export function headersField<Path extends string>(path: Path): Field<Path> {
  const description = 'Such as Authorization. They are encrypted, and replaced all together.';
  return { path, label: 'Headers', control: 'pairs', writeOnly: true, description };
}

export function addressField<Path extends string>(path: Path, label: string, placeholder: string): Field<Path> {
  return { path, label, placeholder, required: true, writeOnly: true };
}

export function schemaFields(
  shown: { inputSchema?: Json; outputSchema?: Json } | undefined,
  required: boolean,
): Field<'inputSchema' | 'outputSchema'>[] {
  const placeholder = '{ "type": "object", "properties": { "id": { "type": "string" } } }';
  const common = { control: 'json', placeholder, required } as const;
  return [
    {
      ...common,
      path: 'inputSchema',
      label: 'Input schema',
      description: 'JSON Schema of what it takes.',
      initial: shown?.inputSchema,
    },
    {
      ...common,
      path: 'outputSchema',
      label: 'Output schema',
      description: 'JSON Schema of what it gives.',
      initial: shown?.outputSchema,
    },
  ];
}
