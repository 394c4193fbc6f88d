export function KeysPage() {
  return null; // UNBUILT
}
