export function AccountPage() {
  return null; // UNBUILT
}
