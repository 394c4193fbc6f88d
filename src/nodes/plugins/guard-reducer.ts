import { StepError, messageOf } from '../../base/errors.js';
import { stateFieldSchema } from '../../ir/field-schema.js';
import type { Reducer } from '../../ir/reducers.js';
import { callPlugin } from './call-plugin.js';
import { contract, requireShape } from './contract.js';
import { requireJson } from './require-json.js';

/** A reducer from outside, made to give JSON or to throw a `StepError` that names it. */
export function guardReducer(given: Reducer): Reducer {
  const subject = typeof given?.name === 'string' ? `The reducer "${given.name}"` : 'A reducer';
  requireShape(contract.reducer, given, subject);
  // Kept between writes, so that a growing list is not looked through in depth for each of them.
  const sound = new WeakSet<object>();

  function named<Value>(call: () => Value): Value {
    try {
      return call();
    } catch (error) {
      throw new StepError('REDUCER_FAILED', `${subject} failed: ${messageOf(error)}`, {
        hint: 'Check what the earlier steps wrote to its field, or show this to the developer who provides it.',
      });
    }
  }

  const reducer: Reducer = {
    ...given,
    reduce: (current, update) =>
      named(() =>
        requireJson(
          callPlugin('reduce', () => given.reduce(current, update)),
          'What it gave',
          sound,
        ),
      ),
  };
  const updateField = given.updateField?.bind(given);
  if (!updateField) return reducer;
  return {
    ...reducer,
    updateField: (field, update) =>
      named(() => {
        const target = callPlugin('updateField', () => updateField(field, update));
        return requireShape(stateFieldSchema, target, 'What `updateField` gave');
      }),
  };
}
