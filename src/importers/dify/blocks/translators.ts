import type { Translator } from '../step.js';
import { agent } from './agent.js';
import { assigner } from './assigner.js';
import { aggregator, answer, end, ifElse, start, templateTransform } from './basics.js';
import { classifier } from './classifier.js';
import { code } from './code.js';
import { iteration, loop } from './containers.js';
import { extractor } from './extractor.js';
import { httpRequest } from './http.js';
import { knowledgeRetrieval } from './knowledge.js';
import { listOperator } from './list-operator.js';
import { llm } from './llm.js';
import { documentExtractor, tool } from './tool.js';

export const translators: Record<string, Translator> = {
  start,
  'iteration-start': start,
  'loop-start': start,
  end,
  answer,
  llm,
  'if-else': ifElse,
  'question-classifier': classifier,
  'parameter-extractor': extractor,
  iteration,
  loop,
  'template-transform': templateTransform,
  'variable-aggregator': aggregator,
  // What the aggregator was first called.
  'variable-assigner': aggregator,
  assigner,
  'http-request': httpRequest,
  'knowledge-retrieval': knowledgeRetrieval,
  'document-extractor': documentExtractor,
  'list-operator': listOperator,
  tool,
  agent,
  code,
};
