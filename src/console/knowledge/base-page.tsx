export function BasePage() {
  return null; // UNBUILT
}
