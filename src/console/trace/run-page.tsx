export function RunPage() {
  return null; // UNBUILT
}
