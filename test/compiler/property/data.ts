/** The few values and expressions that generated workflows use, evaluated without the product. */
export function evaluate(value, scope) {
  if (typeof value === 'string' && value.startsWith('$.')) return scope[value.slice(2)] ?? null;
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, evaluate(inner, scope)]));
}

export function holds(expression, scope) {
  const [, field, divisor, operator, remainder] = /^\$\.(\w+) % (\d) (==|!=) (\d)$/.exec(expression)!;
  return (scope[field] % Number(divisor) === Number(remainder)) === (operator === '==');
}

const reducers = {
  replace: (_, value) => value,
  sum: (total, value) => total + value,
  append: (list, value) => list.concat(value),
  merge: (object, value) => ({ ...object, ...value }),
};

/** The fields of `schema` at their defaults, in front of the `outer` state. */
export function createState(schema, outer?) {
  const own = Object.fromEntries(Object.keys(schema).map((field) => [field, schema[field].default]));
  return {
    values: () => ({ ...outer?.values(), ...own }),
    write(field, value) {
      if (field in schema) own[field] = reducers[schema[field].reducer ?? 'replace'](own[field], value);
      else outer.write(field, value);
    },
    reset(field) {
      if (field in schema) own[field] = schema[field].default;
      else outer.reset(field);
    },
  };
}

/** What a tool or a reviewer answers. It depends on what was read, so a wrong read changes the route. */
export function answer({ salt, read }) {
  const mixed = Math.imul(salt * 31 + read + 1, 0x9e3779b1) >>> 16;
  return { ok: mixed % 100 >= salt % 100, value: 1 + (mixed % 3) };
}
