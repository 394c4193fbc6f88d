import type { Json, JsonObject } from '../../base/json.js';
import type { CallOptions } from '../ports.js';

export type ConnectionType = 'HTTP' | 'POSTGRES' | 'SMTP' | 'WEBHOOK';

/** Each call takes the name of a connection of its own type. What it cannot send fails with `REQUEST_INVALID`. */
export interface Connections {
  /** Without a connection, the request's `target` is a whole URL. */
  request(name: string | undefined, request: HttpCall, options: CallOptions): Promise<HttpReply>;
  allowsWrites(name: string): Promise<boolean>;
  query(name: string, statement: Statement, options: CallOptions): Promise<Rows>;
  notify(name: string, notification: Notification, options: CallOptions): Promise<{ messageId: string }>;
}

/** Text that came from the data as a whole, or what the author wrote with the values that were inserted into it. */
export type Target = string | (string | { inserted: string })[];

export type HttpRequest = { method: string; target: Target; query: JsonObject; headers: JsonObject; body: Json };

export interface HttpCall extends HttpRequest {
  /** A status outside 2xx is then no failure. */
  anyStatus?: boolean;
}

export type HttpReply = { status: number; headers: JsonObject; body: Json };

export interface Statement {
  query: string;
  parameters: JsonObject;
  /** When the server stops by itself, should Weft be gone and unable to cancel. */
  timeoutMs: number;
}

export type Rows = { rows: JsonObject[]; rowCount: number };

/** Each item of `to` is one recipient. */
export type Notification = { to: Json[]; subject: string; message: Json };
