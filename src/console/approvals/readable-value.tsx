import { Button, Stack, Text } from '@mantine/core';
import { Fragment, useState } from 'react';
import type { Json } from '../api/json.js';
import { isFile } from '../forms/field.js';
import { FileLink } from '../ui/file-link.js';
import { inWords } from '../ui/format.js';
import { JsonView } from '../ui/json-view.js';
import classes from './approvals.module.css';

const DEEPEST = 4;
const LONGEST_TEXT = 5000;
const PARTS_AT_FIRST = 20;

/** A value for someone who does not read JSON. */
export function ReadableValue({ value, depth = 0 }: { value: Json; depth?: number }) {
  const [shown, setShown] = useState(PARTS_AT_FIRST);
  if (isFile(value) && Object.keys(value).length === 4) return <FileLink file={value} />;
  if (value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0))
    return (
      <Text size="sm" c="dimmed">
        None
      </Text>
    );
  if (typeof value !== 'object') {
    const text = typeof value === 'boolean' ? (value ? 'Yes' : 'No') : String(value);
    return text.length > LONGEST_TEXT ? <JsonView value={text} /> : <div className={classes.text}>{text}</div>;
  }
  if (depth >= DEEPEST) return <JsonView value={value} />;

  const entries = Object.entries(value);
  const parts = entries.slice(0, shown);
  return (
    <Stack gap={4}>
      {Array.isArray(value) ? (
        <ul className={classes.items}>
          {parts.map(([index, item]) => (
            <li key={index}>
              <ReadableValue value={item} depth={depth + 1} />
            </li>
          ))}
        </ul>
      ) : (
        <dl className={classes.facts}>
          {parts.map(([name, part]) => (
            <Fragment key={name}>
              <dt>{inWords(name)}</dt>
              <dd>
                <ReadableValue value={part} depth={depth + 1} />
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
      {entries.length > shown && (
        <Button variant="subtle" size="compact-xs" w="fit-content" onClick={() => setShown(shown * 5)}>
          Show more ({entries.length - shown} left)
        </Button>
      )}
    </Stack>
  );
}
