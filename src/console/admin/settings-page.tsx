export function SettingsPage() {
  return null; // UNBUILT
}
