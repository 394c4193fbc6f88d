export function RunsPage() {
  return null; // UNBUILT
}
