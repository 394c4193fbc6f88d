import { type Json, type JsonObject, isJsonObject, mapValues } from '../../../base/json.js';
import type { PlannedNode } from '../../../compiler/program.js';
import type { Resolver } from '../../../ir/values/resolver.js';
import { type Cover, WHOLE, derivedFrom, ofMembers } from './cover.js';
import { type Scope, coverOfMapping, coverOfTemplate, coverOfValue } from './source-covers.js';

/**
 * What is sensitive in a step's input. Each node type lays its input out in its own way, so its `input` stage is run
 * with a marker for each value, to see where they land. If it computes with one, all of the input counts.
 */
export function coverOfInput({ spec, config }: PlannedNode, scope: Scope): Cover | undefined {
  if (!spec.input) return coverOfMapping(config.inputMapping, { ...scope, names: scope.root });
  const markers = new Map<string, Cover | undefined>();
  const landed = new Set<string>();

  function mark(cover: Cover | undefined): string {
    const marker = `\0${markers.size}\0`;
    markers.set(marker, cover);
    return marker;
  }
  const markAll = (mapping: JsonObject | undefined, within: Scope) =>
    mapValues(mapping ?? {}, (source) => mark(coverOfValue(source, within)));
  const unknowable = (): never => {
    mark(derivedFrom(scope.root));
    throw new Error('The input depends on the data');
  };
  const resolve: Resolver = {
    get state() {
      return unknowable();
    },
    get inputs() {
      return markAll(config.inputMapping, { ...scope, names: scope.root });
    },
    value: (source) => mark(coverOfValue(source, scope)),
    text: (source) => mark(coverOfValue(source, scope)),
    mapping: (source) => markAll(source, scope),
    template: (source) => mark(coverOfTemplate(source, scope)),
    test: unknowable,
    over: unknowable,
  };

  function find(value: Json): Cover | undefined {
    if (Array.isArray(value)) return ofMembers(value.map((item, index) => [index, find(item)]));
    if (isJsonObject(value)) return ofMembers(Object.entries(value).map(([key, member]) => [key, find(member)]));
    if (typeof value !== 'string') return undefined;
    landed.add(value);
    return markers.get(value);
  }

  try {
    const cover = find(spec.input({ config, resolve, now: new Date(0), limits: scope.limits }));
    return [...markers].some(([marker, lost]) => lost && !landed.has(marker)) ? WHOLE : cover;
  } catch {
    return scope.root && WHOLE;
  }
}
