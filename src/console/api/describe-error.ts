export function describeError({ graphQLErrors }: { graphQLErrors: readonly { message: string }[] }): string {
  return graphQLErrors[0]?.message ?? 'The server could not be reached. Check your connection, and try again.';
}
