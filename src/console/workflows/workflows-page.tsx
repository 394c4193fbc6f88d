export function WorkflowsPage() {
  return null; // UNBUILT
}
