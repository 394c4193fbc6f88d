export function McpServersPage() {
  return null; // UNBUILT
}
