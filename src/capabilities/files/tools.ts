import { StepError } from '../../base/errors.js';
import { defineTool } from '../../nodes/code-tool.js';
import { textTypeOf } from './media-type.js';

const fileProperties = {
  id: { type: 'string' },
  name: { type: 'string' },
  mediaType: { type: 'string' },
  size: { type: 'integer' },
};

export const fileText = defineTool<{ file: { id: string } }>({
  name: 'fileText',
  description: 'Gives the text of a PDF, DOCX, XLSX, CSV, HTML, Markdown or text file.',
  inputSchema: {
    type: 'object',
    properties: { file: { type: 'object', properties: fileProperties, required: ['id'] } },
    required: ['file'],
    additionalProperties: false,
  },
  outputSchema: { type: 'string' },
  idempotent: true,
  execute: ({ file }, { files, signal }) => files.text(file.id, { signal }),
});

export const fileWrite = defineTool<{ name: string; text: string }>({
  name: 'fileWrite',
  description: 'Makes a text file. The ending of its name, such as .csv or .md, gives its type.',
  inputSchema: {
    type: 'object',
    properties: { name: { type: 'string' }, text: { type: 'string' } },
    required: ['name', 'text'],
    additionalProperties: false,
  },
  outputSchema: { type: 'object', properties: fileProperties, required: Object.keys(fileProperties) },
  idempotent: true,
  execute({ name, text }, { files }) {
    if (/\.(pdf|docx?|xlsx?)$/i.test(name)) {
      throw new StepError(
        'TOOL_INPUT_INVALID',
        'The tool "fileWrite" writes text, and cannot make a PDF or Office file.',
        {
          hint: 'Give it a name that ends in .txt, .md, .csv or .html.',
        },
      );
    }
    return files.write({ name, mediaType: textTypeOf(name) ?? 'text/plain', bytes: Buffer.from(text) });
  },
});
