export function UsagePage() {
  return null; // UNBUILT
}
