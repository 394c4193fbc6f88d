// The work as LangGraph's graphs, with the stock PostgresSaver and a thread for each run.
import { randomUUID } from 'node:crypto';
import { Annotation, DeltaChannel, END, Send, START, StateGraph } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import pg from 'pg';

const appended = () => Annotation({ reducer: (list, more) => list.concat(more), default: () => [] });
const appendedAsDeltas = () => () => new DeltaChannel((list, writes) => list.concat(...writes));

function chainOf(fields, length, node) {
  const steps = Array.from({ length }, (_, index) => [`step_${index}`, node]);
  return new StateGraph(Annotation.Root(fields))
    .addSequence(steps)
    .addEdge(START, steps[0][0])
    .addEdge(steps.at(-1)[0], END);
}

export async function start({ databaseUrl, connections, fanOutAtOnce, increment }) {
  const checkpointer = new PostgresSaver(new pg.Pool({ connectionString: databaseUrl, max: connections }));
  await checkpointer.setup();

  function runner(builder, outputOf, options = {}) {
    const graph = builder.compile({ checkpointer });
    return async (input) => {
      const configurable = { thread_id: randomUUID() };
      return outputOf(await graph.invoke(input, { configurable, durability: 'sync', recursionLimit: 1e6, ...options }));
    };
  }
  const addOne = ({ count }) => ({ count: count + 1 });

  return {
    pure: (nodes) => runner(chainOf({ count: Annotation() }, nodes, addOne), ({ count }) => ({ count })),

    chain(calls) {
      const call = async ({ value }) => ({ value: await increment(value) });
      return runner(chainOf({ value: Annotation() }, calls, call), ({ value }) => ({ value }));
    },

    document(nodes) {
      const graph = chainOf({ count: Annotation(), document: Annotation() }, nodes, addOne);
      return runner(graph, ({ count, document }) => ({ count, length: document.length }));
    },

    loop(passes, variant) {
      const state = Annotation.Root({
        items: Annotation(),
        list: variant === 'delta' ? appendedAsDeltas() : appended(),
      });
      const graph = new StateGraph(state)
        .addNode('append', ({ items, list }) => ({ list: [items[list.length]] }))
        .addEdge(START, 'append')
        .addConditionalEdges('append', ({ list }) => (list.length < passes ? 'append' : END));
      return runner(graph, ({ list }) => ({ list }));
    },

    fanOut() {
      const graph = new StateGraph(Annotation.Root({ items: Annotation(), values: appended() }))
        .addNode('call', async ({ item }) => ({ values: [await increment(item)] }))
        .addConditionalEdges(START, ({ items }) => items.map((item) => new Send('call', { item })))
        .addEdge('call', END);
      return runner(graph, ({ values }) => ({ values }), { maxConcurrency: fanOutAtOnce });
    },
  };
}
