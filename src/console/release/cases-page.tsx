export function CasesPage() {
  return null; // UNBUILT
}
