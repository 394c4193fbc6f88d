import type { CombinedError } from 'urql';

export function describeError({ graphQLErrors }: CombinedError): string {
  return graphQLErrors[0]?.message ?? 'The server could not be reached. Check your connection, and try again.';
}
