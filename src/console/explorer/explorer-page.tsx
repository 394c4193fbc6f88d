export function ExplorerPage() {
  return null; // UNBUILT
}
