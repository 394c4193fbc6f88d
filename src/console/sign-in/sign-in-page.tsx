export function SignInPage() {
  return null; // UNBUILT
}
