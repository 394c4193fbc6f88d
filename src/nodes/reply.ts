import { z } from 'zod';
import { template } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';

export const replyNode = defineNodeType({
  type: 'reply',
  description: 'Sends a message into the chat.',
  config: z.strictObject({ message: template() }),
  effect: 'none',
  input: ({ config, resolve }) => ({ message: resolve.template(config.message) }),
  replyAt: () => ({ side: 'input', key: 'message' }),
});
