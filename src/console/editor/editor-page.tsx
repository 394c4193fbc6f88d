export function EditorPage() {
  return null; // UNBUILT
}
