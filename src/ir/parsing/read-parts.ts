import { type Json, isJsonObject } from '../../base/json.js';
import { type Place, within } from '../findings.js';
import { type Read, analyseExpression, analyseTemplate, analyseValue } from '../values/analyse.js';
import type { Link, OutlineNode, Parsing, Part, Source, Write } from './outline.js';

export function exitOf(at: readonly PropertyKey[]): string {
  return at.map(String).join('/');
}

export function linksOf(part: Part, node: Place): Link[] {
  if (part.part !== 'targets') return [];
  const exit = exitOf(part.at);
  const { path, nodeId } = within(node, ...part.at);
  if (typeof part.content === 'string') return [{ path, nodeId, exit, to: part.content }];
  return textsOf(part.content).map((to, index) => ({ path: `${path}/${index}`, nodeId, exit, to }));
}

export function writesOf(part: Part, node: Place): Write[] {
  const place = within(node, ...part.at);
  if (part.part === 'assignments') {
    const when = part.over ?? 'success';
    return entriesOf(part.content).map(([field]) => ({ ...within(place, field), field, when, resets: false }));
  }
  if (part.part !== 'fieldNames') return [];
  return textsOf(part.content).map((field, index) => ({
    ...within(place, index),
    field,
    when: 'success',
    resets: true,
  }));
}

export function sourcesOf(part: Part, node: Place, { language: { limits }, syntaxRoom }: Parsing): Source[] {
  const place = within(node, ...part.at);
  const { content } = part;
  const valueAt = (at: Place, value: Json, name?: string): Source => ({
    ...at,
    part,
    name,
    content: value,
    ...analyseValue(value, limits, syntaxRoom),
  });

  switch (part.part) {
    case 'value':
      return [valueAt(place, content)];
    case 'mapping':
    case 'assignments':
      return entriesOf(content).map(([name, value]) => valueAt(within(place, name), value, name));
    case 'form':
      return entriesOf(content).flatMap(([name, field]) =>
        isJsonObject(field) && field.default !== undefined
          ? [valueAt(within(place, name, 'default'), field.default, name)]
          : [],
      );
    case 'template':
    case 'predicate': {
      const analyse = part.part === 'template' ? analyseTemplate : analyseExpression;
      return typeof content === 'string' ? [{ ...place, part, content, ...analyse(content, limits, syntaxRoom) }] : [];
    }
    default:
      return [];
  }
}

/** What the paths of a source start at, where that is not the state. */
export function rootOf({ part }: Source): 'result' | 'error' | undefined {
  return part.part === 'assignments' ? part.over : undefined;
}

export function isInput({ part }: Source): boolean {
  return part.at.length === 1 && part.at[0] === 'inputMapping';
}

/** The reads that can reach the state: not a path over a result, nor a template's name for a mapped input. */
export function stateReadsOf(node: Pick<OutlineNode, 'sources'>): { source: Source; read: Read }[] {
  const inputs = new Set(node.sources.filter(isInput).map(({ name }) => name));
  return node.sources.flatMap((source) =>
    source.reads
      .filter(({ by, field }) =>
        by === 'path' ? !rootOf(source) : field === null || isInput(source) || !inputs.has(field),
      )
      .map((read) => ({ source, read })),
  );
}

function entriesOf(content: Json): [string, Json][] {
  return isJsonObject(content) ? Object.entries(content) : [];
}

function textsOf(content: Json): string[] {
  return Array.isArray(content) ? content.filter((item) => typeof item === 'string') : [];
}
