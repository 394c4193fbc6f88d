import type { ModelCallOptions, Models, Usage } from '../../nodes/ports/models.js';
import type { Meter } from '../../quotas/quotas.js';
import type { Send } from '../outbound/send.js';
import type { Find } from '../registry/finder.js';
import { chat } from './chat.js';
import { embed, textsAtOnce } from './embed.js';
import { modelKind } from './model.js';

export function modelsPort(find: Find, send: Send, meter: Meter): Models {
  async function admit<Options extends ModelCallOptions>(name: string, calls: number, options: Options) {
    const book = await meter(name, calls);
    function onUsage(usage: Usage): void {
      book(usage);
      options.onUsage(usage);
    }
    return { ...options, onUsage };
  }

  return {
    async chat(name, request) {
      const model = await find(modelKind, name);
      return chat(send, model, await admit(name, 1, request));
    },
    // Its requests are admitted together. One by one, a small quota could refuse the last on every attempt.
    async embed(name, texts, options) {
      const model = await find(modelKind, name);
      return embed(send, model, texts, await admit(name, Math.ceil(texts.length / textsAtOnce(model)), options));
    },
  };
}
