import { Context, LiquidError, toValueSync } from 'liquidjs';
import { despiteFreeze } from '../../base/despite-freeze.js';
import { StepError, messageOf } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { type Rendering, liquid } from './liquid.js';
import { isTemplate, parseTemplate } from './template-syntax.js';
import { checkTextLength } from './text.js';
import { shorten } from './wording.js';

/**
 * Liquid looks at the clock only between tags, and one tag may read large values thousands of times. The method is not
 * in its manual, so its minor version is pinned.
 */
class TimedContext extends Context {
  override _getFromScope(...read: Parameters<Context['_getFromScope']>) {
    this.renderLimit.check();
    return super._getFromScope(...read);
  }
}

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
  const options = { sync: true, memoryLimit: limits.valueBytes, renderLimit: limits.templateMs };
  try {
    const text = despiteFreeze(limits.templateMs, () => {
      // Liquid's counters write to the scope.
      const context = new TimedContext({ ...fields }, liquid.options, options, { liquid });
      context.setRegister('weft', { limits, printed: 0 } satisfies Rendering);
      return String(toValueSync(liquid.renderer.renderTemplates(parts, context)));
    });
    checkTextLength(text.length, limits);
    return text;
  } catch (error) {
    throw failure(error, limits);
  }
}

function failure(error: unknown, { templateMs, valueBytes }: Limits): StepError {
  const cause = error instanceof LiquidError ? (error.originalError ?? error) : error;
  if (cause instanceof StepError) return cause;
  const place = error instanceof LiquidError ? ` at ${shorten(error.token.getText())}` : '';
  if (cause instanceof RangeError || messageOf(cause).endsWith('limit exceeded')) {
    const limit = messageOf(cause).startsWith('template render')
      ? `${templateMs} ms (WEFT_LIMIT_TEMPLATE_MS)`
      : `${valueBytes} bytes (WEFT_LIMIT_VALUE_BYTES)`;
    return new StepError('LIMIT_EXCEEDED', `The template takes more than the limit of ${limit}${place}.`, {
      hint: 'Loop over fewer items, or use only the part of the data that the step needs.',
    });
  }
  // JavaScript's words for an object in the data that has a key called `toString`.
  const problem = messageOf(cause).replace(
    'Cannot convert object to primitive value',
    'it got an object where it needs text or a number',
  );
  return new StepError('TEMPLATE_FAILED', `The template failed${place}: ${shorten(problem)}.`, {
    hint: "Look at the step's state in the trace, and guard that case with {% if %} or the default filter.",
  });
}
