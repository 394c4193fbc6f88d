import { type JsonObject, own } from '../api/json.js';
import { useCatalog } from '../capabilities/use-catalog.js';
import { useNodeTypes } from '../ir/node-types.js';
import { type PlacedNode, markOf } from '../ir/nodes.js';
import { Control } from './controls/control.js';
import { Keys, OtherKeys, keyProps } from './controls/keys.js';
import { Reading } from './fields/readable.js';
import { scopeOf } from './fields/scope.js';
import { FormContext, useForm } from './form-context.js';
import { objectIn, textIn } from './loose.js';
import { nextSlot } from './next-slot.js';
import { NodeHeading } from './node-heading.js';
import { Fold } from './parts/fold.js';
import { keysMarked, propertiesOf, requiredOf } from './schema.js';
import { type Slot, slotAt } from './slot.js';

const HEADING = ['id', 'type', 'name'];
const ADVANCED = ['timeoutMs', 'retry', 'idempotent', 'errorNext', 'errorMapping', 'join', 'maxVisits'];
const MOST_OPTIONS_UNFOLDED = 6;

/** The keys that every node has come without descriptions. */
const DESCRIPTIONS = new Map(
  Object.entries({
    outputMapping: 'Writes to fields of the state. Here $ is the result.',
    timeoutMs: 'For each attempt.',
    idempotent: 'Whether the call may be made again after a failure or a crash.',
    errorNext: 'Taken when no attempt is left. Without it, the run fails.',
    errorMapping: 'Written on the way to “On error”. Here $ is the error.',
    join: 'Where paths meet: run if any arrived, only if all did, or at the first.',
    maxVisits: 'How often it may run in a cycle.',
  }),
);

interface Props {
  ir: Slot;
  placed: PlacedNode;
  onRename(this: void, id: string): void;
}

export function NodeForm({ ir, placed, onRename }: Props) {
  const form = useForm();
  const types = useNodeTypes();
  const slot = slotAt(ir, ...placed.path);
  const schema = objectIn(types.get(placed.type)?.configSchema);
  const properties = propertiesOf(schema);

  const [calledKey = '', mark] = keysMarked(schema, 'capability').find(([, { resultKey }]) => resultKey) ?? [];
  const { entries } = useCatalog(form.readOnly ? undefined : textIn(mark?.kind));
  const called = entries?.find(({ name }) => name === own(placed.node, calledKey));
  const scope = scopeOf(objectIn(ir.value), form.nodes, types, placed, called?.outputSchema);

  const { main, options, exits } = arrange(schema);
  const shared = (key: string) =>
    Object.hasOwn(properties, key) && (
      <Control
        key={key}
        {...keyProps(slot, schema, key)}
        description={DESCRIPTIONS.get(key)}
        {...(key === 'next' && { slot: nextSlot(ir, placed) })}
      />
    );
  const slotsOf = (keys: string[]) => keys.map((key) => slotAt(slot, key));

  return (
    <FormContext value={{ ...form, root: schema, node: placed, scope, calledWith: called?.inputSchema }}>
      <Reading>
        <NodeHeading placed={placed} slot={slot} onRename={onRename} />
        <Keys slot={slot} schema={schema} keys={main} Inner={Control} />
        {['outputMapping', 'next'].map(shared)}
        <Keys slot={slot} schema={schema} keys={exits} Inner={Control} />
        <OtherKeys slot={slot} known={[...HEADING, ...Object.keys(properties)]} />
        {options.length > 0 && (
          <Fold label="More options" slots={slotsOf(options)}>
            <Keys slot={slot} schema={schema} keys={options} Inner={Control} />
          </Fold>
        )}
        {types.has(placed.type) && (
          <Fold label="Advanced" slots={slotsOf(ADVANCED)}>
            {ADVANCED.map(shared)}
          </Fold>
        )}
      </Reading>
    </FormContext>
  );
}

/** A type's own keys: required ones first, exits last, and those without a mark folded away if they are many. */
function arrange(schema: JsonObject) {
  const shared = [...HEADING, ...ADVANCED, 'outputMapping', 'next'];
  const keys = Object.keys(propertiesOf(schema)).filter((key) => !shared.includes(key));
  const partOf = (key: string) => markOf(own(schema.properties, key))?.part;
  const isFirst = (key: string) => requiredOf(schema).includes(key) && partOf(key) !== 'body';
  const plain = keys.filter((key) => !isFirst(key) && partOf(key) === undefined);
  const options = plain.length > MOST_OPTIONS_UNFOLDED ? plain : [];
  const exits = keys.filter((key) => partOf(key) === 'targets');
  const main = keys.filter((key) => !options.includes(key) && !exits.includes(key));
  return { main: main.sort((a, b) => Number(isFirst(b)) - Number(isFirst(a))), options, exits };
}
