export function AgentsPage() {
  return null; // UNBUILT
}
