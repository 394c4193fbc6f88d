// The work as DBOS's workflows, with a step for each node, call or pass. They are called directly, with no queue.
import { DBOS } from '@dbos-inc/dbos-sdk';
import { mapAtOnce } from './drive.mjs';

export async function start({ databaseUrl, connections, fanOutAtOnce, increment }) {
  const call = (value) => DBOS.runStep(() => increment(value), { name: 'increment' });

  async function countUp(count, nodes) {
    for (let node = 0; node < nodes; node++) count = await DBOS.runStep(async () => count + 1, { name: 'addOne' });
    return count;
  }

  const workflows = {
    pure: async ({ count }, nodes) => ({ count: await countUp(count, nodes) }),

    async chain({ value }, calls) {
      for (let made = 0; made < calls; made++) value = await call(value);
      return { value };
    },

    // DBOS stores a workflow's input and what each step returns, so no step returns the document or the list.
    document: async ({ count, document }, nodes) => ({ count: await countUp(count, nodes), length: document.length }),

    async loop({ items }) {
      const list = [];
      for (const item of items) list.push(await DBOS.runStep(async () => item, { name: 'append' }));
      return { list };
    },

    // Steps may run in parallel if they begin in a fixed order, as these do. A queue would add a workflow for each call.
    fanOut: async ({ items }) => ({ values: await mapAtOnce(items, fanOutAtOnce, call) }),
  };

  const builders = Object.entries(workflows).map(([name, body]) => {
    const workflow = DBOS.registerWorkflow(body, { name });
    return [name, (size) => (input) => workflow(input, size)];
  });
  // This version has no admin server, and reaches Conductor only if `launch` is given a key.
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: databaseUrl,
    systemDatabasePoolSize: connections,
    enableOTLP: false,
    tracingEnabled: false,
  });
  await DBOS.launch();
  return Object.fromEntries(builders);
}
