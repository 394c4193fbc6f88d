export function RolesPage() {
  return null; // UNBUILT
}
