/** A diagnostic of the API. `path` is a JSON Pointer into the IR. */
export interface Finding {
  code: string;
  severity: 'ERROR' | 'WARNING';
  nodeId?: string | null;
  path: string;
  message: string;
  hint?: string | null;
}
