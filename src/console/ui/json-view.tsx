import { Button, Code } from '@mantine/core';
import { useMemo, useState } from 'react';
import type { Json } from '../api/json.js';

/** A value may have 16 MB, which would take the page seconds to lay out. */
const SHOWN_AT_FIRST = 20_000;

/** A text is shown as it is, and anything else as JSON. */
export function JsonView({ value }: { value: Json | undefined }) {
  const text = useMemo(() => (typeof value === 'string' ? value : JSON.stringify(value ?? null, null, 2)), [value]);
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  return (
    <Code block mah={360} tabIndex={0} style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
      {text.slice(0, shown)}
      {text.length > shown && (
        <Button variant="subtle" size="compact-xs" onClick={() => setShown(shown * 5)}>
          Show more
        </Button>
      )}
    </Code>
  );
}
