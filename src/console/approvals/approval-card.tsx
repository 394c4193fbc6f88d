interface Props {
  approvalId: string;
  onDecided?(this: void): void;
}

export function ApprovalCard(_: Props) {
  return null; // UNBUILT
}
