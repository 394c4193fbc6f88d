import { type ReactNode, useMemo } from 'react';
import { useRead } from '../api/use-read.js';
import { Loaded } from '../ui/loaded.js';
import { NODE_TYPES, NodeTypesContext } from './node-types.js';

export function WithNodeTypes({ children }: { children: ReactNode }) {
  const reading = useRead(NODE_TYPES, {});
  const byName = useMemo(() => new Map(reading.data?.nodeTypes.map((type) => [type.type, type])), [reading.data]);
  return <Loaded reading={reading}>{() => <NodeTypesContext value={byName}>{children}</NodeTypesContext>}</Loaded>;
}
