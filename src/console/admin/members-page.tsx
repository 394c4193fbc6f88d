export function MembersPage() {
  return null; // UNBUILT
}
