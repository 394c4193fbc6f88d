import { expect, test } from 'vitest';
import { checkWorkflow } from '../../src/ir/check.js';
import { language } from '../ir/workflows.js';
import { chain } from '../support/flows.js';

const stateSchema = { manager: { type: 'string', required: true } };

test.for([
  [{ assignees: {} }, 'QUORUM_UNREACHABLE /assignees'],
  [{ assignees: { roles: [], users: [''] } }, 'QUORUM_UNREACHABLE /assignees'],
  [{ assignees: { users: ['a@b.c', 'A@b.c'] }, quorum: 2 }, 'QUORUM_UNREACHABLE /quorum'],
  [{ assignees: { users: '$.sys.userId' }, excludeStarter: true }, 'QUORUM_UNREACHABLE /assignees'],
  [{ assignees: { roles: [3] } }, 'TYPE_MISMATCH /assignees/roles'],
  [{ assignees: { users: '$.manger' } }, 'FIELD_UNKNOWN /assignees/users'],
  [{ quorum: 0 }, 'IR_INVALID /quorum'],
  [{ timeoutNext: [] }, 'IR_INVALID /timeoutNext'],
  [{ dueInMs: 'soon' }, 'TYPE_MISMATCH /dueInMs'],
  [{ assignees: { users: '$.sys.userId' } }, ''],
  [{ assignees: { users: ['$.manager'] }, quorum: 2 }, ''],
  [{ assignees: { roles: 'admin' }, quorum: 5, dueInMs: 1000, timeoutNext: [] }, ''],
])('a human node with %j gives "%s"', ([keys, expected]) => {
  const found = checkWorkflow(chain([{ id: 'review', type: 'human', ...keys }], { stateSchema }), language);

  expect(found.map(({ code, path }) => `${code} ${path.replace('/nodes/1', '')}`).join()).toBe(expected);
});
