import { useCallback, useRef, useState } from 'react';
import { useFollow } from '../api/use-follow.js';
import { graphql } from '../generated/index.js';
import { type Streams, addToStreams } from './streams.js';
import { RUSH, type Progress, isOver, type useProgress } from './use-progress.js';

const EVENTS = graphql(`
  subscription TraceEvents($runId: ID!, $after: Int) {
    runEvents(runId: $runId, after: $after) {
      sequence
      type
      attempt
      text
      step {
        id
      }
    }
  }
`);

/** How far it looks back, for the beginning of a reply that is streaming already. */
const REPLAYED = 200;

/**
 * Gathers what steps stream, and has the run read again when anything else happens. When events outrun those reads it
 * stops listening, and later goes on from where the run has got to.
 */
export function useRunEvents(runId: string | null, { progress, isRushing, reload }: ReturnType<typeof useProgress>) {
  const heard = useRef({ runId, sequence: 0, streams: new Map() as Streams });
  const frame = useRef<number>(undefined);
  const [streams, setStreams] = useState<Streams>(new Map());
  const [outrun, setOutrun] = useState<Progress>();
  const [tries, setTries] = useState(0);
  const isListening = progress && !isOver(progress) && !isRushing && progress !== outrun;
  const lastRead = progress?.lastEvent ?? 0;

  const problem = useFollow(EVENTS, {
    key: isListening ? `${runId} ${tries}` : null,
    variables() {
      const earliest = Math.max(lastRead - REPLAYED, 0);
      if (heard.current.runId !== runId || heard.current.sequence < earliest) {
        heard.current = { runId, sequence: earliest, streams: new Map() };
      }
      return { runId: runId!, after: heard.current.sequence };
    },
    onData({ runEvents: event }) {
      heard.current.sequence = event.sequence;
      const ahead = event.sequence - lastRead;
      if (ahead > (['TOKEN', 'REPLY'].includes(event.type) ? RUSH / 4 : 0)) reload();
      if (ahead > RUSH) setOutrun(progress ?? undefined);
      if (!addToStreams(heard.current.streams, event)) return;
      frame.current ??= requestAnimationFrame(() => {
        frame.current = undefined;
        setStreams(new Map(heard.current.streams));
      });
    },
    onGap: reload,
  });
  const listenAgain = useCallback(() => setTries((count) => count + 1), []);
  return { streams, problem: isListening ? problem : undefined, listenAgain };
}
