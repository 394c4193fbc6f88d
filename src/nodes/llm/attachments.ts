import { StepError } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import { kindOf, show } from '../../ir/values/wording.js';
import type { ChatMessage, Image } from '../ports/models.js';
import type { ModelCall } from './ask.js';

/** Those that every provider with vision takes. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Adds image files to the user's last message. A null among them is a file that was not given. */
export async function withAttachments(call: ModelCall, messages: ChatMessage[], given: Json): Promise<ChatMessage[]> {
  const images = await readImages(call, given);
  if (images.length === 0) return messages;
  const index = messages.findLastIndex(({ role }) => role === 'user');
  const message = { role: 'user', content: messages[index]?.content ?? '', images } as const;
  return index === -1 ? [...messages, message] : messages.with(index, message);
}

async function readImages({ files, limits }: ModelCall, given: Json): Promise<Image[]> {
  const images: Image[] = [];
  let total = 0;
  for (const file of (Array.isArray(given) ? given.flat() : [given]).filter((item) => item !== null)) {
    if (!isJsonObject(file) || typeof file.id !== 'string') {
      throw unusable(`An attachment is ${kindOf(file)}, not a file.`, 'Give `attachments` fields of the type file.');
    }
    const { name, mediaType, bytes } = await files.read(file.id);
    if (!IMAGE_TYPES.includes(mediaType)) {
      const hint = 'Read a document with the tool fileText, and put its text into the prompt.';
      throw unusable(`The attachment ${show(name)} is not a PNG, JPEG, GIF or WebP image.`, hint);
    }
    total += bytes.length;
    if (total > limits.attachmentBytes) {
      throw new StepError('LIMIT_EXCEEDED', `Its attachments pass the limit of ${limits.attachmentBytes} bytes.`, {
        hint: 'Attach fewer or smaller images.',
      });
    }
    images.push({ mediaType, base64: Buffer.from(bytes).toString('base64') });
  }
  return images;
}

function unusable(message: string, hint: string): StepError {
  return new StepError('ATTACHMENT_INVALID', message, { hint });
}
