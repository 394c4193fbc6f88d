interface Props {
  workflowId: string;
  /** The draft's saved revision, which is the one that is published. */
  revision: number;
  onClose(this: void): void;
  onPublished(this: void, version: string): void;
}

export function PublishDialog(_: Props) {
  return null; // UNBUILT
}
