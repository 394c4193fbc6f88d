export function ModelsPage() {
  return null; // UNBUILT
}
