import { z } from 'zod';
import { headerName } from '../../base/header-name.js';
import { isHttpUrl } from './endpoint.js';

/** Of the URL, and of all headers together: about what servers accept. */
export const HEAD_LENGTH = 16 * 1024;

/** The headers of a registration. It gives them by lower-case name. */
export const secretHeaders = z
  .record(
    z.string(),
    z
      .string()
      .trim()
      .regex(/^[\t\x20-\x7e]*$/, 'expected printable ASCII on one line'),
  )
  .superRefine((given, context) => {
    const issues = Object.keys(given).flatMap((name) => headerName.safeParse(name).error?.issues ?? []);
    for (const { message } of issues) context.addIssue(message);
    if (Object.entries(given).flat().join('').length > HEAD_LENGTH) {
      context.addIssue(`together they are longer than the limit of ${HEAD_LENGTH} characters`);
    }
  })
  .transform((given) => Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value])));

/** Where a remote agent or an MCP server is, and what it is sent with every request. */
export const httpAddress = z.strictObject({
  url: z.string().max(HEAD_LENGTH).refine(isHttpUrl, 'expected an http or https URL'),
  headers: secretHeaders.nullish().transform((given) => given ?? {}),
});
