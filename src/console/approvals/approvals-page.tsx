export function ApprovalsPage() {
  return null; // UNBUILT
}
