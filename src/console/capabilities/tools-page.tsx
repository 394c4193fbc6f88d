export function ToolsPage() {
  return null; // UNBUILT
}
