import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { despiteFreeze } from '../../src/base/despite-freeze.js';
import { compileSchema } from '../../src/base/json-schema.js';
import { defaultLimits } from '../../src/base/limits.js';
import { renderTemplate } from '../../src/ir/values/template.js';

function freeze(seconds: number) {
  execFileSync('sh', ['-c', `kill -STOP ${process.pid}; sleep ${seconds}; kill -CONT ${process.pid}`]);
}

/** The first reading of its `total` freezes this process for longer than a check or a template may take. */
function freezingOrder() {
  const get = vi.fn(() => 45).mockImplementationOnce(() => (freeze(2.2), 45));
  return Object.defineProperty({}, 'total', { get, enumerable: true });
}

test('a freeze does not make a good value fail its schema', () => {
  const validate = compileSchema({ properties: { total: { type: 'number' } } });

  expect(validate(freezingOrder())).toBeUndefined();
});

test('a freeze does not fail a template', () => {
  const order = freezingOrder();
  const scope = { get: () => order, all: () => ({ order }) };

  expect(renderTemplate('{% if order.total %}Pay {{ order.total }}{% endif %}', scope, defaultLimits)).toBe('Pay 45');
});

function spin(ms: number) {
  const before = process.cpuUsage();
  while (process.cpuUsage(before).user < ms * 1000);
}

test.for<[string, number, number, () => void]>([
  ['fails in time', 1, 60_000, () => {}],
  ['uses its time up', 1, 50, () => spin(60)],
  ['is frozen every time', 2, 500, () => freeze(0.6)],
])('work that %s is tried %i times', ([, tries, limitMs, passTime]) => {
  const work = vi.fn(() => {
    passTime();
    throw new Error('Failed');
  });

  expect(() => despiteFreeze(limitMs, work)).toThrow('Failed');
  expect(work).toHaveBeenCalledTimes(tries);
});
