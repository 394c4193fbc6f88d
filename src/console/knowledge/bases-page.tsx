export function BasesPage() {
  return null; // UNBUILT
}
