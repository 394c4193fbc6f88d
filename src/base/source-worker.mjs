// Run from its sources, Weft has no `.js` files, and a thread does not inherit whatever compiles the main one's.
import { register } from 'tsx/esm/api';

register();

export default await import(process.env.WEFT_WORKER_SOURCE).then(
  (/** @type {{ default: unknown }} */ source) => source.default,
);
