import { useState } from 'react';
import type { Json } from '../api/json.js';

/**
 * What is being typed can say more than the value that it stands for: "1." is 1, and "-" is nothing yet. So a draft is
 * kept for as long as the value is the one that it left behind, and gives way to any other, as after an undo.
 */
export function useTyped<Draft>(value: Json | undefined, fresh: Draft) {
  const [typed, setTyped] = useState<{ draft: Draft; over: string | undefined }>();
  const isCurrent = typed !== undefined && typed.over === JSON.stringify(value);
  const keep = (draft: Draft, over: Json | undefined) => setTyped({ draft, over: JSON.stringify(over) });
  return [isCurrent ? typed.draft : fresh, keep] as const;
}
