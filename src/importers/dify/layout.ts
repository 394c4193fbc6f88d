import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import { quote } from '../../ir/findings.js';
import { isStart } from './canvas.js';
import { slugOf } from './names.js';
import { objectAt, textOf } from './shapes.js';
import type { Draft } from './step.js';

const BESIDE = 40;

/** Features of a Dify app that lie outside its graph. */
const FEATURES = {
  sensitive_word_avoidance: 'content moderation',
  suggested_questions_after_answer: 'follow-up questions',
  speech_to_text: 'speech to text',
  text_to_speech: 'text to speech',
};

/** A place for each node, and entries that are no nodes for whatever else was on the canvas. */
export function layoutOf(draft: Draft, ids: string[], features: JsonObject): JsonObject {
  const { canvas, placed, notices, claimId } = draft;
  const layout = new Map<string, JsonObject>();
  const changed = (message: string, hint: string) => notices.push({ code: 'IMPORT_CHANGED', message, hint });

  // A container that was kept whole stands for its nodes.
  for (const [blockId, id] of placed) {
    const { frame, data, parentId = '' } = required(canvas.blocks.get(blockId));
    const isOwn = placed.get(parentId) !== id;
    if (isOwn) layout.set(id, { ...frame, ...(textOf(data.desc) !== '' && { description: textOf(data.desc) }) });
  }
  let last: JsonObject = { x: 0, y: 0 };
  for (const id of ids) {
    last = layout.get(id) ?? { x: Number(last.x) + BESIDE, y: Number(last.y) + BESIDE };
    layout.set(id, last);
  }

  for (const block of canvas.blocks.values()) {
    if (placed.has(block.id) || (isStart(block) && block.parentId !== undefined)) continue;
    const id = claimId(slugOf(block.title, 'node'));
    layout.set(id, { ...block.frame, unconnected: block.data });
    changed(
      `No path leads to ${quote(block.title || block.id)}, so Dify never ran it. Its source is in \`layout\`, under ${quote(id)}.`,
      'If it is needed, connect it in Dify and import again.',
    );
  }
  for (const { frame, data } of canvas.notes)
    layout.set(claimId('note'), { ...frame, note: noteText(textOf(data.text)) });

  const greeting = [features.opening_statement, features.suggested_questions].flat().map(textOf).filter(Boolean);
  if (greeting.length > 0) {
    const id = claimId('greeting');
    layout.set(id, { x: 0, y: -4 * BESIDE, note: greeting.join('\n') });
    changed(
      `A chat in Weft has no opening statement or suggested questions. They are in \`layout\`, under ${quote(id)}.`,
      'Have your application show them.',
    );
  }
  for (const [key, name] of Object.entries(FEATURES)) {
    if (objectAt(features, key).enabled)
      changed(`A feature of the app was left out: ${name}.`, 'Add it to your application, or as a step.');
  }
  return Object.fromEntries(layout);
}

/** A note is the JSON of a rich-text editor. */
function noteText(source: string): string {
  const wordsOf = (node: Json | undefined): string => {
    if (!isJsonObject(node)) return '';
    const inner = Array.isArray(node.children) ? node.children.map(wordsOf).join('') : textOf(node.text);
    if (node.type === 'link' && node.url !== inner) return `${inner} (${textOf(node.url)})`;
    return ['paragraph', 'listitem', 'linebreak'].includes(textOf(node.type)) ? `${inner}\n` : inner;
  };
  try {
    return wordsOf(objectAt(JSON.parse(source) as Json, 'root')).trim();
  } catch {
    return source;
  }
}
