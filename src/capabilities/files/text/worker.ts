import { StepError } from '../../../base/errors.js';
import type { Document, Extraction } from './document.js';
import { extractText } from './extract.js';

export default async function read(document: Document): Promise<Extraction> {
  try {
    return { text: await extractText(document) };
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    return { code: error.code, message: error.message, hint: error.options.hint };
  }
}
