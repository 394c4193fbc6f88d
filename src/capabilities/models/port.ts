import type { Models } from '../../nodes/ports/models.js';
import type { Send } from '../outbound/send.js';
import type { Find } from '../registry/finder.js';
import { chat } from './chat.js';
import { embed } from './embed.js';
import { modelKind } from './model.js';

export function modelsPort(find: Find, send: Send): Models {
  return {
    chat: async (name, request) => chat(send, await find(modelKind, name), request),
    embed: async (name, texts, options) => embed(send, await find(modelKind, name), texts, options),
  };
}
