import {
  type DocumentNode,
  type GraphQLError,
  type GraphQLSchema,
  Kind,
  OverlappingFieldsCanBeMergedRule,
  type SelectionNode,
  type SelectionSetNode,
  print,
  specifiedRules,
  validate,
} from 'graphql';

const otherRules = specifiedRules.filter((rule) => rule !== OverlappingFieldsCanBeMergedRule);

/**
 * graphql's validation. One of its rules compares every pair of fields with one name, so that rule is shown each repeated
 * selection once, with the repeats' children together. It finds the same conflicts there.
 */
export function validateDocument(schema: GraphQLSchema, document: DocumentNode): readonly GraphQLError[] {
  const errors = validate(schema, document, otherRules);
  if (errors.length > 0) return errors;
  const definitions = document.definitions.map((node) =>
    'selectionSet' in node ? { ...node, selectionSet: merge([node.selectionSet]) } : node,
  );
  return validate(schema, { ...document, definitions }, [OverlappingFieldsCanBeMergedRule]);
}

function merge(sets: SelectionSetNode[]): SelectionSetNode {
  const repeats = new Map<string, { node: SelectionNode; children: SelectionSetNode[] }>();
  for (const node of sets.flatMap((set) => set.selections)) {
    const key = identityOf(node);
    const repeat = repeats.get(key) ?? { node, children: [] };
    if ('selectionSet' in node && node.selectionSet) repeat.children.push(node.selectionSet);
    repeats.set(key, repeat);
  }
  const selections = Array.from(repeats.values(), ({ node, children }) =>
    children.length > 0 ? { ...node, selectionSet: merge(children) } : node,
  );
  return { kind: Kind.SELECTION_SET, selections };
}

function identityOf(node: SelectionNode): string {
  if (node.kind === Kind.FRAGMENT_SPREAD) return `...${node.name.value}`;
  if (node.kind === Kind.INLINE_FRAGMENT) return `... on ${node.typeCondition?.name.value ?? ''}`;
  return `${(node.alias ?? node.name).value}: ${node.name.value}(${node.arguments?.map(print).join() ?? ''})`;
}
