import { randomUUID } from 'node:crypto';
import { chain } from './flows.js';

/** Starts a workflow that is one node, `call`, and gives the node's whole result as `answer`. It tries once unless told. */
export async function startCall(weft, node, input = {}, stateSchema = {}) {
  const call = { id: 'call', retry: { maxAttempts: 1 }, outputMapping: { answer: '$' }, ...node };
  const done = { id: 'done', type: 'end', output: { answer: '$.answer' } };
  const workflow = await weft.publish(chain([call, done], { id: `call_${randomUUID()}`, stateSchema }));
  return workflow.start(input);
}

/** Runs a tool to the end. Gives the run, with the tool's `result` or the run's `error`. */
export async function runTool(weft, toolName: string, inputs = {}, node = {}) {
  const inputMapping = Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, { $literal: value }]));
  const { run, answer, error } = await finish(startCall(weft, { type: 'tool', toolName, inputMapping, ...node }));
  return { run, result: answer?.result, error };
}

/** Runs an `llm` node to the end. Gives the run, with the node's result as `answer` or the run's `error`. */
export function runModel(weft, node = {}, input = {}, stateSchema = {}) {
  return finish(
    startCall(weft, { type: 'llm', model: 'default', promptTemplate: 'Hello', ...node }, input, stateSchema),
  );
}

/** Runs any node to the end. Gives the run, with the node's result as `answer` or the run's `error`. */
export function runNode(weft, node, input = {}, stateSchema = {}) {
  return finish(startCall(weft, node, input, stateSchema));
}

async function finish(starting) {
  const run = await starting;
  const error = await run.error();
  return { run, error, answer: error ? undefined : (await run.read('output')).output.answer };
}
