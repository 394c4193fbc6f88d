import { type ReactNode, createContext, use, useMemo } from 'react';
import type { JsonObject } from '../../api/json.js';
import { useForm } from '../form-context.js';
import type { Readable } from './complete.js';
import { listFields } from './scope.js';

const ReadableContext = createContext<Readable>({ byPath: [], byTemplate: [] });

/** Says what the controls within can read. `over` takes the place of the state as `$`. */
export function Reading({
  over,
  withoutInputs,
  children,
}: {
  over?: JsonObject;
  withoutInputs?: boolean;
  children: ReactNode;
}) {
  const { state, inputs } = useForm().scope;
  const readable = useMemo(() => {
    const nearest = { ...(withoutInputs ? {} : inputs), ...over };
    return { byPath: listFields(over ?? state), byTemplate: listFields({ ...nearest, ...state, ...nearest }) };
  }, [state, inputs, over, withoutInputs]);
  return <ReadableContext value={readable}>{children}</ReadableContext>;
}

export function useReadable(): Readable {
  return use(ReadableContext);
}
