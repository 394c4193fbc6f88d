import type { ModelCallOptions, Models } from '../nodes/ports/models.js';
import type { Metrics } from './metrics.js';

/** The same port, with its calls counted. */
export function observeModels(metrics: Metrics, models: Models): Models {
  async function count<Options extends ModelCallOptions, Result>(
    kind: keyof Models,
    options: Options,
    call: (options: Options) => Promise<Result>,
  ): Promise<Result> {
    const onUsage: Options['onUsage'] = (usage) => {
      options.onUsage(usage);
      metrics.modelTokens.inc({ direction: 'input' }, usage.inputTokens);
      metrics.modelTokens.inc({ direction: 'output' }, usage.outputTokens);
      metrics.modelCost.inc(usage.costUsd ?? 0);
    };
    let outcome = 'failed';
    try {
      const result = await call({ ...options, onUsage });
      outcome = 'completed';
      return result;
    } finally {
      metrics.modelCalls.inc({ kind, outcome });
    }
  }

  return {
    chat: (name, request) => count('chat', request, (counted) => models.chat(name, counted)),
    embed: (name, texts, options) => count('embed', options, (counted) => models.embed(name, texts, counted)),
  };
}
