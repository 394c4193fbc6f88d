import { setImmediate as yieldTurn } from 'node:timers/promises';

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** The share of all their words that two texts have in common. */
function similarity(a, b) {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared || 1);
}

/** @type {import('weft').Plugin} */
export default ({ z, defineNodeType, defineReducer, defineTool, StepError, value }) => ({
  nodeTypes: [
    defineNodeType({
      type: 'dedupe',
      description: 'Drops the texts of a list that nearly repeat an earlier one.',
      config: z.strictObject({
        texts: value({ fits: { type: 'array', items: { type: 'string' } } }),
        threshold: z.number().gt(0).max(1).default(0.7).describe('How alike two texts are when one repeats the other.'),
      }),
      result: { kept: { type: 'array', items: { type: 'string' } }, dropped: { type: 'integer' } },
      // A call, although it asks no service: a long list takes a while, and only a call can report and be cancelled.
      effect: 'read',
      input({ config, resolve }) {
        const texts = resolve.value(config.texts);
        if (Array.isArray(texts) && texts.every((text) => typeof text === 'string')) return { texts };
        throw new StepError('TYPE_MISMATCH', '`texts` is not a list of texts.', { hint: 'Check the path in `texts`.' });
      },
      async execute({ config, input: { texts }, report, signal }) {
        const kept = [];
        for (const [index, text] of texts.entries()) {
          const words = wordsOf(text);
          if (kept.every((other) => similarity(words, other.words) < config.threshold)) kept.push({ text, words });
          report.progress(`Compared ${index + 1} of ${texts.length}`);
          await yieldTurn(undefined, { signal });
        }
        return { kept: kept.map(({ text }) => text), dropped: texts.length - kept.length };
      },
    }),
  ],
  reducers: [
    defineReducer({
      name: 'max',
      types: ['number', 'integer'],
      reduce: (current, update) => Math.max(current ?? update, update),
    }),
  ],
  tools: [
    defineTool({
      name: 'similarity',
      description: 'Says how alike two texts are, from 0 to 1.',
      inputSchema: {
        type: 'object',
        properties: { a: { type: 'string' }, b: { type: 'string' } },
        required: ['a', 'b'],
      },
      outputSchema: { type: 'number' },
      idempotent: true,
      execute: ({ a, b }) => similarity(wordsOf(a), wordsOf(b)),
    }),
  ],
});
