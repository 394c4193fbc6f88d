export function AuditPage() {
  return null; // UNBUILT
}
