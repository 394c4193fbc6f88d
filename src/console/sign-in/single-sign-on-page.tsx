export function SingleSignOnPage() {
  return null; // UNBUILT
}
