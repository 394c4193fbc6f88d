/** The lines that the `Function` constructor puts before a body. */
const OPENING_LINES = 2;
const LONGEST_MESSAGE = 1000;

/**
 * The function that runs inside QuickJS, around the user's code. It alone holds the host's callbacks, and gives them
 * only JSON text. The code may change any built-in, which can spoil its own step and nothing else.
 */
export const guestSource = String.raw`(sourceJson, inputJson, log, returned, threw, notJson) => {
  const { parse, stringify } = JSON;
  const AsyncFunction = (async () => {}).constructor;

  function show(value) {
    try {
      const plain = typeof value === 'object' && !(value instanceof Error);
      return plain ? stringify(value) : String(value);
    } catch {
      return '[a value that cannot be shown]';
    }
  }

  function refuseNonJson(key, value) {
    const type = typeof value;
    if (value === null || type === 'string' || type === 'boolean' || type === 'undefined') return value;
    if (type === 'number' && Number.isFinite(value)) return value;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind === 'Object' || kind === 'Array') return value;
    throw (key === '' ? 'it' : stringify(key)) + ' is ' + (type === 'number' ? value : 'of the type ' + kind);
  }

  const describe = (error) => stringify(show(error).slice(0, ${LONGEST_MESSAGE}));

  function lineOf(error) {
    try {
      return /<input>:(\d+)/.exec(error.stack)[1] - ${OPENING_LINES};
    } catch {
      return NaN;
    }
  }

  let logging = true;
  const write = (...values) => {
    if (logging) logging = log(stringify(values.map(show).join(' ')));
  };
  globalThis.console = { log: write, info: write, warn: write, error: write, debug: write };

  (async () => {
    let result;
    try {
      result = await new AsyncFunction('input', parse(sourceJson))(parse(inputJson));
    } catch (error) {
      return threw(describe(error), lineOf(error));
    }
    try {
      returned(stringify(result, refuseNonJson) ?? 'null');
    } catch (error) {
      notJson(describe(error));
    }
  })();
}`;
