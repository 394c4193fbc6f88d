export function ChatPage() {
  return null; // UNBUILT
}
