import { EventSourceParserStream } from 'eventsource-parser/stream';

/** Posts a body exactly as given. A `Buffer` is sent with no content type. */
export function postRun(client, { workspaceId }, key: string, { query = '', ...init } = {}) {
  const path = `/v1/workspaces/${workspaceId}/workflows/${encodeURIComponent(key)}/runs${query}`;
  return client.send(path, { method: 'POST', ...init });
}

/** The status of a response, with the code of its error if it has one. */
export async function outcomeOf(answer: Promise<Response>) {
  const response = await answer;
  const isJson = response.headers.get('content-type')?.startsWith('application/json');
  const { errors } = isJson ? await response.json() : { errors: await response.body?.cancel() };
  return errors ? `${response.status} ${errors[0].extensions.code}` : `${response.status}`;
}

/** The events of a stream, up to the first of type `until`, after which it hangs up. */
export async function readEvents(response: Response, until?: string) {
  const events = [];
  const parsed = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { id, event, data } of parsed) {
    events.push({ id, event, data: JSON.parse(data) });
    if (event === until) break;
  }
  return events;
}
