export function ResetPage() {
  return null; // UNBUILT
}
