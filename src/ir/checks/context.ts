import type { Concurrency } from '../graph/concurrency.js';
import type { Flow, Vertex } from '../graph/flow.js';
import type { Outline, Parsing } from '../parsing/outline.js';

/** What the checks of one graph's flow share. */
export interface FlowContext extends Parsing {
  outline: Outline;
  flow: Flow;
  concurrency: Concurrency;
  /**
   * The nodes whose way in is beyond doubt. Behind an edge that could not be read or a cycle that is invalid, nothing
   * can be said of what has run, so nothing is.
   */
  certain: Vertex[];
}
