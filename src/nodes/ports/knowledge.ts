import type { Json, JsonObject } from '../../base/json.js';
import type { ModelCallOptions } from './models.js';

export const DEFAULT_TOP_K = 4;
export const LARGEST_TOP_K = 100;

export interface Knowledge {
  /** The best chunks first. `onUsage` is told of the tokens that embedding the query took. */
  search(name: string, request: SearchRequest, options: ModelCallOptions): Promise<Hit[]>;
}

export interface SearchRequest {
  query: string;
  topK: number;
  /** An object, or null for none. For each of its keys, a document's metadata must have the value, or one of a list. */
  filter: Json;
}

export type Hit = {
  documentId: string;
  documentName: string;
  /** The chunk's place in its document, from 0. */
  position: number;
  text: string;
  metadata: JsonObject;
  score: number;
};
