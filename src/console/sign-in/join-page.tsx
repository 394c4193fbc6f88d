export function JoinPage() {
  return null; // UNBUILT
}
