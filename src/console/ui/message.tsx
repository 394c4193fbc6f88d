import classes from './message.module.css';

/** A message or hint of the server's, with what it puts between backticks set as code. All of it stays text. */
export function Message({ text }: { text: string | null | undefined }) {
  return text?.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className={classes.code}>
        {part}
      </code>
    ),
  );
}
