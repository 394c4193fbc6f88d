import type { Light, Lights } from '../canvas/lights.js';
import type { Streams } from './streams.js';
import type { Progress } from './use-progress.js';

const SHOWN_CHARACTERS = 200;

/** Whatever has not changed stays the object that it is in `before`, and so does the whole. */
export function lightsOf(nodes: Progress['nodes'], streams: Streams, before: Lights): Lights {
  const lights = new Map(
    nodes.map(({ nodeId, stepCount, exits, latestStep: { id, status, durationMs } }): [string, Light] => {
      const text = status === 'RUNNING' ? streams.get(id)?.text.slice(-SHOWN_CHARACTERS) : undefined;
      const light = { status, steps: stepCount, exits, durationMs: durationMs ?? undefined, text: text || undefined };
      const old = before.get(nodeId);
      return [nodeId, old && JSON.stringify(old) === JSON.stringify(light) ? old : light];
    }),
  );
  const isSame = lights.size === before.size && [...lights].every(([nodeId, light]) => before.get(nodeId) === light);
  return isSame ? before : lights;
}
