import { z } from 'zod';
import { messageOf } from '../../base/errors.js';
import { sharedKeysOf } from '../../ir/document.js';
import type { NodeSpec } from '../../ir/node-spec.js';
import { markOf } from '../../ir/parts.js';

const CAPABILITY_KINDS = ['tool', 'model', 'connection', 'knowledgeBase', 'agent', 'workflow'];

/** The config of a plugin's node type. A mistake in it is refused now, or it would fall on whoever writes a workflow. */
export function requireConfig(given: NodeSpec, subject: string): z.ZodObject {
  const config = given.config as z.ZodObject;
  for (const [key, schema] of Object.entries<z.core.$ZodType>(config.shape)) {
    const reason = key in sharedKeysOf(given).shape ? 'Weft gives nodes that key' : findMistake(schema);
    if (reason) throw new Error(`${subject} cannot have \`${key}\` in its config, since ${reason}.`);
  }
  // A plain z.object would drop a misspelt key in silence.
  return config.def.catchall ? config : config.strict();
}

/** Making the JSON Schema, as the console will ask for, visits every schema within. */
function findMistake(schema: z.core.$ZodType): string | undefined {
  let mistake: string | undefined;
  try {
    z.toJSONSchema(schema, {
      io: 'input',
      unrepresentable: 'any',
      override({ zodSchema }) {
        const mark = markOf(zodSchema);
        if (mark?.part !== 'capability' || CAPABILITY_KINDS.includes(mark.kind)) return;
        mistake = `"${mark.kind}" is no kind of capability. The kinds are ${CAPABILITY_KINDS.join(', ')}`;
      },
    });
  } catch (error) {
    if (!(error instanceof TypeError)) return `it has no JSON Schema: ${messageOf(error)}`;
    return 'it is not made of zod schemas. A part has to be called, as in `template()`';
  }
  return mistake;
}
