import { Combobox, MultiSelect, Select, TagsInput } from '@mantine/core';
import { useCatalog } from '../../capabilities/use-catalog.js';
import { useNodeTypes } from '../../ir/node-types.js';
import { type PlacedNode, markOf } from '../../ir/nodes.js';
import { useForm } from '../form-context.js';
import { textIn, textsIn } from '../loose.js';
import { SuggestingInput } from '../parts/suggesting-input.js';
import { pointerOf } from '../slot.js';
import { type ControlProps, containerOf, emptied, useInput } from './control-props.js';

/** Stands for `[]` among the ids of nodes, none of which can be this. */
const NOWHERE = '\0';

/** A name may also be typed, since a draft can be tested with mocks before anything is registered. */
export function CapabilityPicker({ versionOf, ...props }: ControlProps & { versionOf?: string }) {
  const { slot, schema } = props;
  const input = useInput(props);
  const { kind, types } = markOf(schema) ?? {};
  const { entries, error } = useCatalog(
    input.readOnly ? undefined : versionOf === undefined ? textIn(kind) : 'version',
    versionOf,
  );
  const usable = entries?.filter(({ type = '' }) => types === undefined || textsIn(types).includes(type));
  return (
    <SuggestingInput
      {...input}
      error={input.error ?? (error && `The list could not be loaded. ${error}`)}
      placeholder={usable && (usable.length > 0 ? 'Choose one' : 'There is none to choose yet')}
      rightSection={usable && <Combobox.Chevron size="xs" />}
      rightSectionPointerEvents="none"
      suggestions={usable ?? []}
      value={textIn(slot.value) ?? ''}
      onChange={(name) => slot.set(name || emptied(props), pointerOf(slot.at))}
    />
  );
}

/** The nodes of the same graph that pass the test, and any that is named though it is not among them. */
function useNeighbours(named: string[], test: (other: PlacedNode) => boolean) {
  const { node, nodes } = useForm();
  const labels = new Map(named.map((id) => [id, id]));
  for (const other of nodes) {
    const name = textIn(other.node.name);
    if (other.parent === node?.parent && test(other)) labels.set(other.id, name ? `${name} (${other.id})` : other.id);
  }
  return [...labels].map(([value, label]) => ({ value, label }));
}

export function ExitPicker(props: ControlProps) {
  const { slot, need } = props;
  const types = useNodeTypes();
  const ids = [...new Set(textsIn(slot.value))];
  const options = useNeighbours(ids, ({ type }) => types.get(type)?.flow !== 'START');
  const shown = ids.length === 0 && slot.value !== undefined && !need ? [NOWHERE] : ids;

  function pick(picked: string[]) {
    const next = picked.filter((id) => id !== NOWHERE);
    if (picked.at(-1) === NOWHERE) slot.set([]);
    else slot.set(next.length === 0 && !need ? undefined : next.length === 1 ? next[0] : next);
  }

  return (
    <MultiSelect
      {...useInput(props)}
      searchable
      hidePickedOptions
      placeholder={shown.length === 0 ? 'Not connected' : undefined}
      nothingFoundMessage="No such node"
      data={need ? options : [...options, { value: NOWHERE, label: 'End the path here' }]}
      value={shown}
      onChange={pick}
    />
  );
}

/** Only a node with a result can be waited for. */
export function AwaitedPicker(props: ControlProps) {
  const { slot, need } = props;
  const types = useNodeTypes();
  const input = useInput(props);
  const options = useNeighbours(textsIn(slot.value), ({ type }) => Boolean(types.get(type)?.result));
  return (
    <Select
      {...input}
      searchable
      clearable={!need && !input.readOnly}
      allowDeselect={!need}
      placeholder="Choose a node"
      nothingFoundMessage="No such node"
      data={options}
      value={textIn(slot.value) ?? null}
      onChange={(id) => slot.set(id ?? undefined)}
    />
  );
}

export function FieldNamesPicker(props: ControlProps) {
  const names = Object.keys(useForm().scope.state).filter((name) => name !== 'sys');
  return (
    <TagsInput
      {...useInput(props)}
      splitChars={[]}
      isDuplicate={(name, picked) => picked.includes(name)}
      data={names}
      value={textsIn(props.slot.value)}
      onChange={(picked) => containerOf(props).set(picked)}
    />
  );
}
