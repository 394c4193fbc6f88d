import { readFileSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { defaultLimits } from '../../src/base/limits.js';
import { addAfter, addAt } from '../../src/console/canvas/edits/add.js';
import { fragmentOf, paste, readFragment } from '../../src/console/canvas/edits/fragment.js';
import { move, tidy } from '../../src/console/canvas/edits/move.js';
import { remove } from '../../src/console/canvas/edits/remove.js';
import { setTargets } from '../../src/console/canvas/edits/set-targets.js';
import { boxOf, figuresOf } from '../../src/console/canvas/model/figures.js';
import { overlaps } from '../../src/console/canvas/model/geometry.js';
import { linksOf } from '../../src/console/canvas/model/links.js';
import { renameNode } from '../../src/console/ir/rename-node.js';
import { configSchemaOf } from '../../src/ir/json-schema.js';
import { awaited, body, targets } from '../../src/ir/parts.js';
import { createLanguage } from '../../src/nodes/language.js';

const language = createLanguage({ limits: defaultLimits });
const plugin = {
  type: 'race',
  description: 'A type that the console has never heard of.',
  config: z.strictObject({
    lanes: z.array(z.strictObject({ name: z.string().min(1), next: targets() })).min(2),
    byCode: z.record(z.string(), targets()).optional(),
    after: awaited().optional(),
    track: body(),
  }),
};
const types = new Map(
  [...language.nodeTypes.values(), plugin].map((spec) => [
    spec.type,
    { type: spec.type, flow: (spec.flow ?? 'next').toUpperCase(), configSchema: configSchemaOf(spec, language) },
  ]),
);

const examples = readdirSync('examples', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.json'))
  .map((name) => JSON.parse(readFileSync(`examples/${name}`, 'utf8')))
  .filter((ir) => ir.nodes);

function draftOf(ir) {
  const figures = figuresOf(ir, types);
  return { ir, types, figures, get: (key) => figures.find((figure) => figure.key === key) };
}
const edgesOf = (ir) =>
  linksOf(figuresOf(ir, types)).map(({ from, port, to }) => `${from.placed.id} ${port.exit} ${to.placed.id}`);
const collisionsOf = (ir) =>
  figuresOf(ir, types).flatMap((a, index, all) =>
    all.slice(0, index).flatMap((b) => (a.parent === b.parent && overlaps(a, b) ? [`${a.key} ${b.key}`] : [])),
  );

const looping = {
  nodes: [
    { id: 'start', type: 'start', next: 'each' },
    {
      id: 'each',
      type: 'loop',
      body: {
        nodes: [
          { id: 'pass', type: 'start' },
          { id: 'inner', type: 'assign' },
        ],
        edges: [{ from: 'pass', to: 'inner' }],
      },
      next: ['ask'],
    },
    { id: 'ask', type: 'agent', next: 'await', errorNext: ['await', 'done'] },
    { id: 'await', type: 'wait', forAgent: 'ask', next: 'done' },
    { id: 'done', type: 'end' },
  ],
};

describe('every example', () => {
  test('is laid out without collisions, and survives setting each exit to what it is', () => {
    expect(examples.length).toBeGreaterThan(8);
    for (const ir of examples) {
      expect(collisionsOf(ir)).toEqual([]);
      for (const { placed, ports } of figuresOf(ir, types)) {
        for (const port of ports) expect(setTargets(ir, placed, port, port.targets)).toBe(ir);
      }
    }
  });

  test('survives renaming a node and back, to the letter', () => {
    const anyId = fc.oneof(
      fc.constantFrom('__proto__', 'a"b', '节点'),
      fc.string({ minLength: 1 }).map((id) => `~${id}`),
    );
    const workflows = [...examples, looping].flatMap((ir) => [ir, tidy(draftOf(ir))]);
    fc.assert(
      fc.property(fc.constantFrom(...workflows), fc.nat(), anyId, (ir, index, to) => {
        const { figures } = draftOf(ir);
        const from = figures[index % figures.length].placed.id;
        const renamed = renameNode(ir, types, from, to);
        expect(edgesOf(renamed)).toHaveLength(edgesOf(ir).length);
        expect(draftOf(renamed).figures.map(({ placed }) => placed.id)).toContain(to);
        expect(JSON.stringify(renameNode(renamed, types, to, from))).toBe(JSON.stringify(ir));
      }),
      { seed: 9, numRuns: 100 },
    );
  });

  test('can be pasted into itself, and is as it was once the copy is deleted', () => {
    for (const ir of examples.map((example) => tidy(draftOf(example)))) {
      const draft = draftOf(ir);
      const fragment = readFragment(JSON.stringify(fragmentOf(draft, draft.figures)), types);
      const pasted = paste(draft, fragment, undefined, { x: 0, y: 0 });
      expect(edgesOf(pasted.ir)).toHaveLength(2 * edgesOf(ir).length);
      expect(collisionsOf(pasted.ir)).toEqual([]);
      const doubled = draftOf(pasted.ir);
      expect(remove(doubled, pasted.ids.map(doubled.get))).toEqual(ir);
    }
  });
});

test("a plugin's ports, body and wait come from its marks", () => {
  const { ir } = addAt(draftOf({ nodes: [{ id: 'a', type: 'agent' }] }), 'race', undefined, { x: 0, y: 200 });
  const lanes = [1, 2].map((number) => ({ name: `name_${number}`, next: [] }));
  expect(ir.nodes[1]).toEqual({
    id: 'race',
    type: 'race',
    lanes,
    track: { nodes: [{ id: 'race_start', type: 'start' }] },
  });

  Object.assign(ir.nodes[1], { after: 'a', byCode: { 404: 'a' } });
  const race = draftOf(ir).get('race');
  expect(race.ports.map(({ exit }) => exit)).toEqual([
    'next',
    'lanes/0/next',
    'lanes/1/next',
    'byCode/404',
    'errorNext',
  ]);
  expect(race.children.map(({ key }) => key)).toEqual(['race_start']);
  expect(renameNode(ir, types, 'a', 'b').nodes[1]).toMatchObject({ after: 'b', byCode: { 404: 'b' } });
});

test('an exit keeps the form that its author used', () => {
  const lead = (id, ids) => {
    const { placed, ports } = draftOf(looping).get(id);
    return setTargets(looping, placed, ports[0], ids);
  };
  expect(lead('start', ['done']).nodes[0].next).toBe('done');
  expect(lead('start', ['each', 'done']).nodes[0].next).toEqual(['each', 'done']);
  expect(lead('each', ['done']).nodes[1].next).toEqual(['done']);
  expect(lead('each', []).nodes[1]).not.toHaveProperty('next');
  expect(lead('pass', []).nodes[1].body.edges).toEqual([]);
  expect(lead('inner', ['pass']).nodes[1].body).toEqual({
    nodes: looping.nodes[1].body.nodes,
    edges: [
      { from: 'pass', to: 'inner' },
      { from: 'inner', to: 'pass' },
    ],
  });
});

test('deleting takes out what named the node, and leaves the rest of the layout', () => {
  const draft = draftOf({ ...looping, layout: { note: { x: 0, y: 0, note: 'Imported' } } });
  const ir = remove(draft, ['ask', 'inner', 'start'].map(draft.get));
  expect(ir.nodes).toEqual([
    { id: 'each', type: 'loop', body: { nodes: [{ id: 'pass', type: 'start' }], edges: [] } },
    { id: 'await', type: 'wait', next: 'done' },
    looping.nodes[4],
  ]);
  expect(Object.keys(ir.layout)).toEqual(['note', 'each', 'pass', 'await', 'done']);
});

test('a node added after another comes between it and what followed, and the rest make room', () => {
  let ir = looping;
  for (const [type, after] of [
    ['condition', 'start'],
    ['end', 'condition'],
    ['loop', 'pass'],
    ['llm', 'loop_start'],
  ]) {
    const draft = draftOf(ir);
    ir = addAfter(draft, type, { from: draft.get(after) }).ir;
    expect(collisionsOf(ir)).toEqual([]);
  }
  expect(edgesOf(ir)).toEqual(
    expect.arrayContaining([
      'start next condition',
      'condition branches/0/next each',
      'condition defaultNext end',
      'pass next loop',
      'loop next inner',
      'loop_start next llm',
    ]),
  );
  expect(edgesOf(ir)).toHaveLength(edgesOf(looping).length + 4);
});

test('nodes moved into a loop keep the links among them, and no other', () => {
  const draft = draftOf(looping);
  const [each, ask, wait] = ['each', 'ask', 'await'].map(draft.get);
  const to = { x: each.x + 40, y: each.y + 100 };
  const moves = new Map([
    [ask, to],
    [wait, { x: to.x + wait.x - ask.x, y: to.y + wait.y - ask.y }],
  ]);
  const ir = move(draft, moves);

  expect(edgesOf(ir)).toEqual(['start next each', 'pass next inner', 'ask next await', 'ask errorNext await']);
  expect(ir.nodes[1].body.nodes.at(-1)).toEqual({ id: 'await', type: 'wait', forAgent: 'ask' });
  expect(boxOf(draftOf(ir).get('ask'))).toMatchObject(to);
});

test('a broken draft still draws, and one of two twins can be deleted', () => {
  const draft = draftOf({
    nodes: [
      null,
      { id: 'a', type: 'nonsense', next: ['a', 'b', 'gone', 7] },
      { id: 'b', type: 'condition', branches: [null, { next: 'a' }] },
      { id: 'b', type: 'loop', body: 'none' },
    ],
    edges: [3, { from: 'b' }],
    layout: { a: { x: 'left' } },
  });
  expect(edgesOf(draft.ir)).toEqual(['a next a', 'a next b', 'b branches/1/next a']);
  expect(new Set(draft.figures.map(({ key }) => key)).size).toBe(3);
  expect(remove(draft, [draft.figures[2]]).nodes).toEqual(draft.ir.nodes.slice(0, 3));
  for (const text of ['', 'words', '[]', '{"nodes":[1]}']) expect(readFragment(text, types)).toBeUndefined();
});
