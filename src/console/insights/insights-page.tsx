export function InsightsPage() {
  return null; // UNBUILT
}
