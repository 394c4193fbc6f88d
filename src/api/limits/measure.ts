import {
  type DocumentNode,
  type FieldNode,
  type GraphQLCompositeType,
  type GraphQLField,
  type GraphQLSchema,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionNode,
  type SelectionSetNode,
  TypeMetaFieldDef,
  type ValueNode,
  assertCompositeType,
  getNamedType,
  getNullableType,
  isListType,
  isUnionType,
  valueFromASTUntyped,
} from 'graphql';
import { own } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { required } from '../../base/required.js';
import { defaultPageSize } from '../../features/pages.js';

/** What a list of objects with no `first` is taken to hold. */
const LIST_ITEMS = 10;
/** A page is a statement of its own, however few rows it has. */
const PAGE_COST = 50;
/** By type. Sums of runs read many rows to give few values, and a diff reads two IRs and may list 1,000 changes. */
const WORK_COSTS = new Map([
  ['Insights', 1000],
  ['WorkflowDiff', 5000],
]);
/** An IR or a text to import that is sent along is read whole, whatever is asked of it. */
const READING_COST = 20_000;
const READERS = new Set(['workflowCheck', 'workflowInputSchema', 'workflowImportPreview']);
/** Finding a run's steps by a filter, or counting the passes of its loops, may read every step that it has. */
const SCAN_COST = 1000;
/** An alias is repeated in each row of the answer, so a long one costs more. */
const ALIAS_CHARACTERS_PER_COST = 32;

/** `perItem` is the cost of one item of the selection's lists, whose length only the field above it knows. */
interface Size {
  depth: number;
  aliases: number;
  cost: number;
  perItem: number;
  /** Whether it counts passes, which is one scan for the whole of a run's page. */
  scans?: boolean;
}

interface Measured {
  schema: GraphQLSchema;
  /** Valid, so every name is known and no fragment contains itself. */
  document: DocumentNode;
  operation: OperationDefinitionNode;
  variables: Record<string, unknown>;
  limits: Limits;
}

/**
 * The size of an operation with its fragments written out, found without writing them out. The cost is the number of
 * values that the answer could hold. A field is a page if the schema gives it an argument `first`. graphql-armor would
 * not do, since it misses a `first` that comes in a variable.
 */
export function measure({ schema, document, operation, variables, limits }: Measured): Omit<Size, 'perItem' | 'scans'> {
  const fragments = new Map(
    document.definitions.flatMap((node) => (node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node]] : [])),
  );
  const defaults = new Map(operation.variableDefinitions?.map((node) => [node.variable.name.value, node.defaultValue]));
  const sizes = new Map<SelectionSetNode, Size>();

  function sizeOfSet(set: SelectionSetNode, type: GraphQLCompositeType): Size {
    const size = sizes.get(set) ?? set.selections.map((node) => sizeOfSelection(node, type)).reduce(add);
    sizes.set(set, size);
    return size;
  }

  function sizeOfSelection(node: SelectionNode, type: GraphQLCompositeType): Size {
    if (node.kind === Kind.FIELD) return sizeOfField(node, type);
    const { selectionSet, typeCondition } =
      node.kind === Kind.INLINE_FRAGMENT ? node : required(fragments.get(node.name.value));
    return sizeOfSet(
      selectionSet,
      typeCondition ? assertCompositeType(schema.getType(typeCondition.name.value)) : type,
    );
  }

  function sizeOfField(node: FieldNode, parent: GraphQLCompositeType): Size {
    const aliases = node.alias ? 1 : 0;
    const ownCost = 1 + Math.floor((node.alias?.value.length ?? 0) / ALIAS_CHARACTERS_PER_COST);
    const name = node.name.value;
    const reading = READERS.has(name) ? READING_COST : 0;
    if (!node.selectionSet)
      return { depth: 1, aliases, cost: ownCost + reading, perItem: 0, scans: name === 'passCount' };

    const field = fieldOf(parent, name);
    const inner = sizeOfSet(node.selectionSet, assertCompositeType(getNamedType(field.type)));
    const pageSize = pageSizeOf(node, field);
    const isPageOfRun = parent.name === 'Run' && pageSize !== undefined;
    const shape = { depth: inner.depth + 1, aliases: inner.aliases + aliases, scans: inner.scans && !isPageOfRun };
    const isFiltered = node.arguments?.some((argument) => argument.name.value === 'filter');
    const once = reading + (isPageOfRun && (inner.scans || isFiltered) ? SCAN_COST : 0);
    const work = WORK_COSTS.get(getNamedType(field.type).name) ?? 0;
    const costOfOne = (items: number) => ownCost + work + inner.cost + inner.perItem * items;

    if (!isListType(getNullableType(field.type))) {
      return {
        ...shape,
        cost: once + (pageSize ? PAGE_COST + costOfOne(pageSize) : costOfOne(LIST_ITEMS)),
        perItem: 0,
      };
    }
    return pageSize
      ? { ...shape, cost: once + PAGE_COST + pageSize * costOfOne(LIST_ITEMS), perItem: 0 }
      : { ...shape, cost: once, perItem: costOfOne(LIST_ITEMS) };
  }

  /** A size past the limit counts as the limit: the page itself refuses it, in clearer words. */
  function pageSizeOf(node: FieldNode, field: Field): number | undefined {
    const argument = field.args.find(({ name }) => name === 'first');
    if (!argument) return undefined;
    const given = valueOf(node.arguments?.find(({ name }) => name.value === 'first')?.value);
    const size = given === undefined ? argument.defaultValue : given;
    return typeof size === 'number' ? Math.min(Math.max(size, 1), limits.pageSize) : defaultPageSize(limits);
  }

  function valueOf(node: ValueNode | undefined): unknown {
    if (node?.kind !== Kind.VARIABLE) return node && valueFromASTUntyped(node);
    const sent = own(variables, node.name.value);
    return sent === undefined ? valueOf(defaults.get(node.name.value)) : sent;
  }

  const root = required(schema.getRootType(operation.operation));
  const { depth, aliases, cost, perItem } = sizeOfSet(operation.selectionSet, root);
  return { depth, aliases, cost: cost + perItem * LIST_ITEMS };
}

type Field = GraphQLField<unknown, unknown>;

function fieldOf(parent: GraphQLCompositeType, name: string): Field {
  const fields: Field[] = [SchemaMetaFieldDef, TypeMetaFieldDef];
  return required(
    isUnionType(parent) ? undefined : (parent.getFields()[name] ?? fields.find((field) => field.name === name)),
  );
}

function add(a: Size, b: Size): Size {
  return {
    depth: Math.max(a.depth, b.depth),
    aliases: a.aliases + b.aliases,
    cost: a.cost + b.cost,
    perItem: a.perItem + b.perItem,
    scans: a.scans || b.scans,
  };
}
