export function ConnectionsPage() {
  return null; // UNBUILT
}
