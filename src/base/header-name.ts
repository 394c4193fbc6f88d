import { z } from 'zod';

const OUR_HEADERS = /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|idempotency-key)$/i;

/** The name of an HTTP header that a user may set. */
export const headerName = z.string().superRefine((name, context) => {
  // A name that is no name may be a whole header, secret included, so it is not quoted.
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) context.addIssue('a name holds a character that HTTP forbids');
  if (OUR_HEADERS.test(name)) context.addIssue(`Weft sets ${name} itself`);
});
