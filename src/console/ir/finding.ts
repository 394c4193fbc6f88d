import type { FindingFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';

graphql(`
  fragment Finding on Diagnostic {
    code
    severity
    nodeId
    path
    message
    hint
  }
`);

/** A diagnostic of the API. `path` is a JSON Pointer into the IR. */
export type Finding = FindingFragment;
