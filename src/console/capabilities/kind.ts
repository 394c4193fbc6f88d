import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TypedDocumentNode } from 'urql';
import type { Json } from '../api/json.js';
import type { Refusal } from '../api/use-action.js';
import type { SkippedFragment, TrialOutcomeFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';
import type { Column } from '../ui/paged-table.js';
import type { Edits, Field, PathOf } from './fields.js';

export interface Capability {
  id: string;
  name: string;
  global: boolean;
  description?: string | null;
}

graphql(`
  fragment Skipped on SkippedTool {
    name
    reason
  }
`);

export type Skipped = SkippedFragment;

/** Its input is put together from fields, whose paths are what is checked against the schema. */
type Mutation<Payload = unknown> = TypedDocumentNode<
  { payload: Payload & { userErrors: Refusal[]; skipped?: Skipped[] | null } },
  { input: never }
>;

/** What sets one kind of capability apart from the others. */
export interface Kind<Item extends Capability, Input = Record<string, unknown>> {
  title: string;
  /** As in "Edit model". */
  noun: string;
  /** As in "Register model". */
  verb: 'Register' | 'Create';
  description: string;
  icon: LucideIcon;
  /** The key of an input that names one, such as `modelId`. */
  idKey: string;
  register: Mutation;
  update: Mutation;
  remove: Mutation;
  /** What goes with one when it is deleted. */
  loss?: string;
  columns: Column<Item>[];
  fields(this: void, item: Item | undefined, edits: Edits, isOperator: boolean): Field<PathOf<Input>>[];
  trial?: {
    mutation: Mutation<{ trial?: TrialOutcomeFragment | null }>;
    /** What a trial really does. */
    effect(this: void, item: Item): string;
    fields?(this: void, item: Item): Field[];
    /** For a trial that takes an `input`. */
    inputSchema?(this: void, item: Item): Json | undefined;
  };
  /** Where one comes from, if not from its owner's hand. It cannot be changed here then. */
  origin?(this: void, item: Item): string | undefined;
  /** Shown in a dialog when its name is chosen. */
  details?(this: void, item: Item): ReactNode;
  /** Instead of `details`, a page of its own. */
  link?(this: void, item: Item): string;
}

export type AnyKind<Item extends Capability> = Omit<Kind<Item>, 'fields'> & {
  fields(this: void, item: Item | undefined, edits: Edits, isOperator: boolean): Field[];
};

export function useRights() {
  const { permissions, tenant } = useViewer();
  const isOperator = !tenant;
  const mayRegister = permissions.includes('capabilities.register');
  return { isOperator, mayRegister, mayChange: ({ global }: Capability) => mayRegister && global === isOperator };
}
