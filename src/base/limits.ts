const MEGABYTE = 1024 * 1024;
const HOUR = 3_600_000;

/** Every limit is also a setting: `valueBytes` is `WEFT_LIMIT_VALUE_BYTES`. */
export const defaultLimits = {
  requestBytes: 16 * MEGABYTE,
  /** The time that a request may take to arrive, with its body. */
  requestArrivalMs: 300_000,
  /** What a caller without a credential may send: in one GraphQL request, or on one socket in all. */
  anonymousBytes: MEGABYTE / 8,
  anonymousAliases: 2,
  /** Of one credential, or of one address without any, in one process. */
  requestsPerSecond: 500,
  /** Open at once for one credential, in one process. A stream of events counts as one. */
  subscriptions: 200,
  /** Open at once from one address, in one process. */
  sockets: 1000,
  /** The text of a GraphQL request, without its variables. */
  operationLength: 100_000,
  operationTokens: 10_000,
  operationDepth: 20,
  operationAliases: 100,
  operationCost: 200_000,
  /** A run's input, and any one value that a step reads, gives or writes. */
  valueBytes: 16 * MEGABYTE,
  responseBytes: 16 * MEGABYTE,
  /** A file that is uploaded, or that a run writes. */
  uploadBytes: 50 * MEGABYTE,
  /** Reading the text of one file. */
  documentMs: 60_000,
  documentMemoryBytes: 512 * MEGABYTE,
  /** The images of one model call. */
  attachmentBytes: 20 * MEGABYTE,
  /** The tool calls that one reply of a model may ask for. */
  roundToolCalls: 64,
  /** One step of a `code` node. */
  codeMs: 5000,
  codeMemoryBytes: 64 * MEGABYTE,
  codeLogLength: 65_536,
  codeLength: 100_000,
  /** The steps of `code` nodes that one process runs at once. */
  codeThreads: 4,
  /** The most that a connection's `maxRows` may be. */
  sqlRows: 100_000,
  /** The statements that one tenant runs at once on one connection, in one process. */
  sqlSessions: 10,
  jsonDepth: 100,
  /** The parser keeps some hundreds of bytes for each, so the size of the text alone does not bound its memory. */
  yamlTokens: 600_000,
  irBytes: 2 * MEGABYTE,
  irNodes: 1000,
  /** Loops within loops, and child workflows within child workflows. */
  irDepth: 8,
  /** Of all the children in one bundle. */
  bundleVersions: 200,
  expressionLength: 4000,
  templateLength: 200_000,
  /** Rendering one template, which holds up every other run in the process. */
  templateMs: 2000,
  /** Working out one value or mapping of a step: the time, and the size of all that is made on the way. */
  evaluationMs: 5000,
  evaluationBytes: 128 * MEGABYTE,
  runSteps: 100_000,
  loopItems: 25_000,
  /** One replay of a draft. */
  replayRuns: 200,
  replayMs: 30_000,
  /** The test cases of one workflow: their number, their size in all, and the time that one run of them takes. */
  cases: 200,
  casesBytes: 8 * MEGABYTE,
  casesMs: 30_000,
  /** Of one tenant. */
  queuedRuns: 100_000,
  schedules: 1000,
  /** The longest silence in a stream of events. */
  heartbeatMs: 15_000,
  /** Of one conversation. */
  unfinishedTurns: 20,
  /** What a user sends in one turn of a chat. */
  messageLength: 100_000,
  messageFiles: 20,
  /** The workflow's stored message of one turn. */
  replyLength: 1_000_000,
  /** The earlier turns that one turn remembers. */
  memoryLength: 200_000,
  /** From one OpenAPI document, or one MCP server. */
  importedTools: 500,
  /** Of one tenant's OpenID Connect provider. */
  groupMappings: 500,
  pageSize: 500,
  /** What one `insights` reads: the newest runs of its window, and the steps of a sample of them. */
  insightRuns: 250_000,
  insightSteps: 100_000,
  /** What a request spends on deleting a tenant, workspace or workflow, before it leaves the rest to workers. */
  deletionMs: 5000,
  documentsAtOnce: 10_000,
  queryLength: 10_000,
  indexAttempts: 10,
  /** From sign-in, however much the session is used. */
  sessionMs: 24 * HOUR,
  invitationMs: 7 * 24 * HOUR,
  passwordResetMs: 24 * HOUR,
  /** Wrong passwords for one email of one tenant, within `passwordWindowMs` of the first. */
  passwordAttempts: 10,
  passwordWindowMs: HOUR / 4,
  /** Of one tenant. */
  customRoles: 200,
};

export type Limits = typeof defaultLimits;

export function settingOf(limit: string): string {
  return `WEFT_LIMIT_${limit.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
