import { domainToASCII } from 'node:url';
import { StepError } from '../../../base/errors.js';
import type { Json } from '../../../base/json.js';
import type { CallOptions } from '../../../nodes/ports.js';
import type { Notification } from '../../../nodes/ports/connections.js';
import { type Dial, hostOf } from '../../outbound/dial.js';
import { textOf } from '../../outbound/encode.js';
import type { Endpoint } from '../../outbound/endpoint.js';
import { connectionFailure, excerpt } from '../../outbound/failures.js';
import { type Connection, invalidRequest } from '../connection.js';
import { isAddress } from './address.js';

/** What a line of a message's head may hold. */
const SUBJECT_LENGTH = 998;

export async function sendEmail(
  { endpoint, security, ca, user, password, from }: Connection<'SMTP'>,
  { to, subject, message }: Notification,
  { dial, signal, idempotencyKey }: CallOptions & { dial: Dial },
): Promise<{ messageId: string }> {
  if (to.length === 0) throw invalidRequest('an email needs a recipient in `to`');
  if (subject.length > SUBJECT_LENGTH) throw invalidRequest(`the subject is longer than ${SUBJECT_LENGTH} characters`);
  const domain = domainToASCII(from.address.slice(from.address.indexOf('@') + 1));
  const mail = {
    from,
    to: to.map(recipientOf),
    subject: subject.replace(/\p{Cc}+/gu, ' '),
    // To nodemailer an object would name a file or a URL to read.
    text: textOf(message ?? ''),
    messageId: `<${idempotencyKey}@${domain}>`,
  };

  const { createTransport } = await import('nodemailer');
  const socket = await dial(endpoint, signal);
  try {
    const transport = createTransport({
      connection: socket,
      host: hostOf(endpoint),
      name: domain,
      secure: security === 'TLS',
      requireTLS: security === 'STARTTLS',
      ignoreTLS: security === 'NONE',
      tls: { ca },
      auth: user === undefined ? undefined : { user, pass: password },
      disableFileAccess: true,
      disableUrlAccess: true,
    });
    const { rejected } = await transport.sendMail(mail);
    if (rejected.length > 0) throw partlyRefused(endpoint, rejected);
    return { messageId: mail.messageId };
  } catch (error) {
    signal.throwIfAborted();
    throw failureOf(endpoint, error);
  } finally {
    socket.destroy();
  }
}

function recipientOf(recipient: Json, index: number): { name: string; address: string } {
  if (typeof recipient === 'string' && isAddress(recipient.trim())) return { name: '', address: recipient.trim() };
  throw invalidRequest(`recipient ${index + 1} is not one email address. For several, write \`to\` as a list`);
}

/** Another attempt would send the others the message again. */
function partlyRefused(endpoint: Endpoint, rejected: string[]): StepError {
  const refused = excerpt(endpoint, rejected.join(', '));
  return new StepError('SMTP_ERROR', `${endpoint.subject} refused ${refused}, and sent the message to the others.`, {
    hint: 'Check the addresses, or add an errorNext.',
    final: true,
  });
}

function failureOf(endpoint: Endpoint, error: unknown): StepError {
  if (error instanceof StepError) return error;
  const { response = '', responseCode, code, originalCode = code } = error as SmtpFailure;
  if (!responseCode) return connectionFailure(endpoint, Object.assign(new Error(), { code: originalCode }));
  const retryable = responseCode >= 400 && responseCode < 500;
  return new StepError('SMTP_ERROR', `${endpoint.subject} refused the message: ${excerpt(endpoint, response)}`, {
    hint: retryable
      ? 'Its server is busy. Raise retry.maxAttempts, or add an errorNext.'
      : "Check the addresses, or ask a developer to check the connection's login and security.",
    retryable,
    status: responseCode,
  });
}

interface SmtpFailure {
  code?: string;
  /** That of the socket's error, if there was one. */
  originalCode?: string;
  response?: string;
  responseCode?: number;
}
