import { Context, LiquidError, toValueSync } from 'liquidjs';
import { despiteFreeze } from '../../base/despite-freeze.js';
import { StepError, messageOf } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { type Rendering, liquid } from './liquid.js';
import { isTemplate, parseTemplate } from './template-syntax.js';
import { checkTextLength } from './text.js';
import { shorten } from './wording.js';

/** Rendering holds up every other run in the process. */
const RENDER_LIMIT_MS = 2000;

export interface TemplateScope {
  get(name: string): Json;
  all(): JsonObject;
}

export function renderTemplate(source: string, scope: TemplateScope, limits: Limits): string {
  if (!isTemplate(source)) return source;
  const { parts, names } = parseTemplate(source, limits);
  // Exactly the names that were found by reading it: the result never depends on what else the caller passed, and an
  // unset field called `size` is null rather than Liquid's count of the fields.
  const fields = names ? Object.fromEntries(names.map((name) => [name, scope.get(name)])) : scope.all();
  const options = { sync: true, memoryLimit: limits.valueBytes, renderLimit: RENDER_LIMIT_MS };
  try {
    const text = despiteFreeze(RENDER_LIMIT_MS, () => {
      // Liquid's counters write to the scope.
      const context = new Context({ ...fields }, liquid.options, options, { liquid });
      context.setRegister('weft', { limits, printed: 0 } satisfies Rendering);
      return String(toValueSync(liquid.renderer.renderTemplates(parts, context)));
    });
    checkTextLength(text.length, limits);
    return text;
  } catch (error) {
    throw failure(error);
  }
}

function failure(error: unknown): StepError {
  const cause = error instanceof LiquidError ? (error.originalError ?? error) : error;
  if (cause instanceof StepError) return cause;
  const place = error instanceof LiquidError ? ` at ${shorten(error.token.getText())}` : '';
  if (cause instanceof RangeError || messageOf(cause).endsWith('limit exceeded')) {
    return new StepError('LIMIT_EXCEEDED', `The template took too much time or memory${place}.`, {
      hint: 'Loop over fewer items, or use only the part of the data that the step needs.',
    });
  }
  return new StepError('TEMPLATE_FAILED', `The template failed${place}: ${shorten(messageOf(cause))}.`, {
    hint: "Look at the step's state in the trace, and guard that case with {% if %} or the default filter.",
  });
}
