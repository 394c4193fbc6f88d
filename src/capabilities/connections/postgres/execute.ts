import type { Client, Connection, FieldDef } from 'pg';
import { StepError } from '../../../base/errors.js';
import type { Json, JsonObject } from '../../../base/json.js';
import type { Rows } from '../../../nodes/ports/connections.js';
import { readValue, writeValue } from './values.js';

/**
 * Speaks the extended protocol, in which the server refuses a second statement. It asks for the parameters' types before
 * it binds them, and gives up at the first row too many. After a failure the session is fit only to be closed.
 */
export function execute(client: Client, text: string, values: Json[], maxRows: number): Promise<Rows> {
  const rows: JsonObject[] = [];
  let columns: FieldDef[] = [];
  let changed: string | undefined;

  return new Promise((resolve, reject) => {
    // What a handler throws ends the session, and comes back through `handleError`.
    const statement = {
      submit(connection: Connection) {
        connection.once('parameterDescription', ({ dataTypeIDs }: { dataTypeIDs: number[] }) => {
          connection.bind({ values: values.map((value, index) => writeValue(value, dataTypeIDs[index])) }, true);
          connection.execute({}, true);
          connection.sync();
        });
        connection.parse({ name: '', text, types: [] }, true);
        connection.describe({ type: 'S' }, true);
        connection.flush();
      },
      handleRowDescription({ fields }: { fields: FieldDef[] }) {
        if (new Set(fields.map(({ name }) => name)).size < fields.length) throw sameNames();
        columns = fields;
      },
      handleDataRow({ fields }: { fields: (string | null)[] }) {
        if (rows.length === maxRows) throw tooManyRows(maxRows);
        const cells = columns.map(({ name, dataTypeID }, at) => [name, readValue(fields[at] ?? null, dataTypeID)]);
        rows.push(Object.fromEntries(cells) as JsonObject);
      },
      handleCommandComplete(tag: { text: string }) {
        changed = / (\d{1,15})$/.exec(tag.text)?.[1];
      },
      handleReadyForQuery: () => resolve({ rows, rowCount: Number(changed ?? rows.length) }),
      handleError: reject,
    };
    client.query(statement);
  });
}

function sameNames(): StepError {
  return new StepError('SQL_ERROR', 'Two columns of the query have the same name, so one would be lost.', {
    hint: 'Give each a name of its own with AS.',
  });
}

function tooManyRows(maxRows: number): StepError {
  return new StepError('LIMIT_EXCEEDED', `The query gives more than the connection's limit of ${maxRows} rows.`, {
    hint: "Add a LIMIT or a narrower WHERE, or ask a developer to raise the connection's maxRows.",
  });
}
