import { Stack, Tabs, TextInput, Textarea } from '@mantine/core';
import { useRef, useState } from 'react';
import { type Json, isObject } from '../api/json.js';
import { useNodeTypes } from '../ir/node-types.js';
import { listNodes } from '../ir/nodes.js';
import { JsonField } from '../ui/json-field.js';
import { CaseExpectations } from './case-expectations.js';
import { CaseMocks } from './case-mocks.js';
import { type PartProps, bind } from './case-part.js';

/** The controls for a case of the workflow `ir`. The JSON tab has the keys that are too rare for a control. */
export function CaseFields({ ir, ...props }: PartProps & { ir: Json }) {
  const { value, onChange } = props;
  const { set, json, text } = bind(props);
  const nodeIds = [...new Set(listNodes(isObject(ir) ? ir : {}, useNodeTypes()).map(({ id }) => id))];
  const [isChat] = useState(value.chat !== undefined);
  const [tab, setTab] = useState<string | null>('input');
  const root = useRef<HTMLDivElement>(null);

  return (
    <>
      <TextInput label="Name" required withAsterisk={false} data-autofocus {...text('name')} />
      <Tabs
        ref={root}
        keepMounted={false}
        value={tab}
        // Leaving a tab would drop text that is not JSON yet.
        onChange={(next) => root.current?.closest('form')?.reportValidity() && setTab(next)}
      >
        <Tabs.List mb="sm">
          <Tabs.Tab value="input">Input</Tabs.Tab>
          <Tabs.Tab value="mocks">Mocks</Tabs.Tab>
          <Tabs.Tab value="expect">Expectations</Tabs.Tab>
          <Tabs.Tab value="json">JSON</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="input">
          <Stack gap="sm">
            <Textarea label="Description" autosize {...text('description')} />
            {isChat && <Textarea label="Message" autosize {...text('chat', 'message')} />}
            <JsonField label="The run's input" {...json('input')} />
          </Stack>
        </Tabs.Panel>
        <Tabs.Panel value="mocks">
          <CaseMocks {...props} nodeIds={nodeIds} />
        </Tabs.Panel>
        <Tabs.Panel value="expect">
          <CaseExpectations
            value={isObject(value.expect) ? value.expect : {}}
            onChange={(expect) => set(['expect'], expect)}
            nodeIds={nodeIds}
            isChat={isChat}
          />
        </Tabs.Panel>
        <Tabs.Panel value="json">
          <JsonField aria-label="The whole case" value={value} onChange={(next) => isObject(next) && onChange(next)} />
        </Tabs.Panel>
      </Tabs>
    </>
  );
}
