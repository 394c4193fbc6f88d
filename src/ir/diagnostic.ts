export interface Diagnostic {
  code: string;
  severity: 'ERROR' | 'WARNING';
  nodeId?: string;
  /** A JSON Pointer into the IR. */
  path: string;
  message: string;
  hint: string;
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === 'ERROR');
}
