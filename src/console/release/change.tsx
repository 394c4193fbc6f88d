import { Badge, Stack, Text } from '@mantine/core';
import { useMemo } from 'react';
import type { Json } from '../api/json.js';
import { Message } from '../ui/message.js';
import classes from './change.module.css';
import { type Piece, markWords } from './mark-words.js';

interface Props {
  summary: string;
  breaking: boolean;
  before?: Json;
  after?: Json;
}

const print = (value?: Json) =>
  value == null ? '' : typeof value === 'string' ? value : JSON.stringify(value, null, 2);

export function Change({ summary, breaking, before, after }: Props) {
  const marked = useMemo(() => markWords(print(before), print(after)), [before, after]);
  return (
    <Stack gap={4} role="listitem">
      <Text size="sm" component="div" style={{ overflowWrap: 'anywhere' }}>
        {breaking && (
          <Badge color="red" mr={6}>
            Breaking
          </Badge>
        )}
        <Message text={summary} />
      </Text>
      <div className={classes.sides}>
        {before != null && <Side title="Before" pieces={marked.before} Mark="del" />}
        {after != null && <Side title="After" pieces={marked.after} Mark="ins" />}
      </div>
    </Stack>
  );
}

function Side({ title, pieces, Mark }: { title: string; pieces: Piece[]; Mark: 'del' | 'ins' }) {
  return (
    <div className={classes.side}>
      <Text size="xs" c="dimmed">
        {title}
      </Text>
      <pre className={classes.text}>
        {pieces.map(({ text, changed }, index) => (changed ? <Mark key={index}>{text}</Mark> : text))}
      </pre>
    </div>
  );
}
