/** What a step that is under way has sent. */
interface Stream {
  attempt: number | null;
  text: string;
  /** The latest word on how it is going, such as why it is being tried again. */
  note: string | null;
}

/** By step id, the one that was heard from longest ago first. */
export type Streams = Map<string, Stream>;

interface StepEvent {
  type: string;
  attempt: number | null;
  text: string | null;
  step: { id: string } | null;
}

const KEPT_CHARACTERS = 4000;
const KEPT_STREAMS = 100;

/** Says whether the event changed anything. */
export function addToStreams(streams: Streams, event: StepEvent): boolean {
  const id = event.step?.id;
  const stream = id && streamAfter(streams.get(id), event);
  if (!stream) return false;
  streams.delete(id);
  streams.set(id, stream);
  if (streams.size > KEPT_STREAMS) streams.delete(streams.keys().next().value!);
  return true;
}

/** Another attempt, a fallback model (which is a PROGRESS) and the round after a tool's call each begin a new reply. */
function streamAfter(before: Stream | undefined, { type, attempt, text }: StepEvent): Stream | undefined {
  switch (type) {
    case 'TOKEN': {
      const kept = before?.attempt === attempt ? before.text : '';
      return { attempt, text: (kept + (text ?? '')).slice(-KEPT_CHARACTERS), note: before?.note ?? null };
    }
    case 'STEP_RETRYING':
      return { attempt, text: '', note: `Trying again. ${text}` };
    case 'TOOL_CALL':
      return { attempt, text: '', note: `Called the tool ${text}.` };
    case 'PROGRESS':
      return { attempt, text: '', note: text };
    default:
      return undefined;
  }
}
