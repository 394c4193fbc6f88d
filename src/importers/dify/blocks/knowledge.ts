import { z } from 'zod';
import type { Json } from '../../../base/json.js';
import { labelOf } from '../names.js';
import { Untranslatable, count, flag, json, list, part, readShape, selector, text, textOf } from '../shapes.js';
import type { IrNode, Step, Translator } from '../step.js';
import { liquidName, literal, pathOf } from '../values/syntax.js';
import { valueOf } from '../values/text.js';
import { OBJECT, listOf } from '../values/types.js';

const retrievalSchema = z.object({
  dataset_ids: list(text),
  query_variable_selector: selector,
  retrieval_mode: text,
  multiple_retrieval_config: part({ top_k: count, score_threshold: json, reranking_enable: flag }),
  metadata_filtering_mode: text,
  metadata_filtering_conditions: part({
    logical_operator: text,
    conditions: list(z.object({ name: text, comparison_operator: text, value: json })),
  }),
});
type Retrieval = z.output<typeof retrievalSchema>;

const USUAL_TOP_K = 4;
const LARGEST_TOP_K = 100;
const PASSAGES = listOf(OBJECT);

/** Gives a search's documents the shape that Dify's have, which later nodes and templates rely on. */
function passagesIn(documents: string): string {
  const metadata = [
    '"score": {{ each.score | default: 0 | json }}',
    '"document_id": {{ each.documentId | default: "" | json }}',
    '"document_name": {{ each.documentName | default: "" | json }}',
    '"segment_position": {{ each.position | default: 0 | json }}',
    '"doc_metadata": {{ each.metadata | json | default: "null" }}',
  ];
  const passage = `{ "content": {{ each.text | default: "" | json }}, "title": {{ each.documentName | default: "" | json }}, "metadata": { ${metadata.join(', ')} } }`;
  return `[{% for each in ${documents} %}${passage}{% unless forloop.last %}, {% endunless %}{% endfor %}]`;
}

export const knowledgeRetrieval: Translator = (step) => {
  const data = readShape(retrievalSchema, step.block.data);
  const { top_k: wanted, score_threshold: threshold, reranking_enable: reranks } = data.multiple_retrieval_config;
  const topK = Math.min(wanted || USUAL_TOP_K, LARGEST_TOP_K);
  const named = [...new Set(data.dataset_ids.map(labelOf).filter(Boolean))];
  const bases = named.length > 0 ? named : [step.id];
  if (threshold || reranks || (data.retrieval_mode === 'single' && bases.length > 1)) {
    step.warn(
      "It ranks as Weft does, without Dify's reranking, score threshold or choice of one knowledge base.",
      'Try some queries, and adjust `topK`.',
    );
  }
  const query = pathOf(step.read(data.query_variable_selector)) ?? '';
  const filter = filterOf(step, data);
  const search = (id: string, knowledgeBase: string): IrNode => ({
    id,
    type: 'rag',
    knowledgeBase,
    query,
    topK,
    filter,
  });
  if (bases.length === 1) {
    return [
      { ...search(step.id, bases.join()), outputMapping: step.gives({ result: [PASSAGES, passagesIn('documents')] }) },
    ];
  }

  const fields = bases.map(() => step.scratch('documents', PASSAGES));
  const searches = bases.map((base, index) => ({
    ...search(index === 0 ? step.id : step.idFor('also'), base),
    outputMapping: { [fields[index] ?? '']: '$.documents' },
  }));
  const all = fields.map((field) => liquidName(field)).join(' | concat: ');
  const best = `{% assign best = ${all} | sort: 'score' | reverse | slice: 0, ${topK} %}${passagesIn('best')}`;
  return [...searches, { id: step.idFor('merge'), type: 'assign', set: step.gives({ result: [PASSAGES, best] }) }];
};

function filterOf(step: Step, { metadata_filtering_mode: mode, metadata_filtering_conditions: filter }: Retrieval) {
  if (mode === 'automatic') throw new Untranslatable('a model chooses its metadata filter');
  if (mode !== 'manual' || filter.conditions.length === 0) return undefined;
  const entries = filter.conditions.map(({ name, comparison_operator: operator, value }): [string, Json] => {
    if (operator === 'in')
      return [
        name,
        literal(
          Array.isArray(value)
            ? value
            : textOf(value)
                .split(',')
                .map((each) => each.trim()),
        ),
      ];
    if (operator === 'is' || operator === '=')
      return [name, typeof value === 'string' ? valueOf(step, value) : literal(value)];
    throw new Untranslatable('Weft filters documents only by metadata that equals a value');
  });
  const keys = new Set(entries.map(([name]) => name));
  if (entries.length > 1 && filter.logical_operator === 'or' && keys.size === 1) {
    return { [[...keys].join()]: entries.flatMap(([, value]) => value) };
  }
  if (entries.length > 1 && (filter.logical_operator === 'or' || keys.size < entries.length)) {
    throw new Untranslatable('Weft filters documents by one test for each key, all of which have to pass');
  }
  return Object.fromEntries(entries);
}
