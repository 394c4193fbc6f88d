export function SchedulesPage() {
  return null; // UNBUILT
}
