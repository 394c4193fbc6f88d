export function VersionsPage() {
  return null; // UNBUILT
}
