export function WorkspacesPage() {
  return null; // UNBUILT
}
