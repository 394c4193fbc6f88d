export function TenantsPage() {
  return null; // UNBUILT
}
