import { Box, Flex, Modal, Stack, Text } from '@mantine/core';
import { History } from 'lucide-react';
import { useState } from 'react';
import { type JsonObject, isObject } from '../api/json.js';
import { useRead } from '../api/use-read.js';
import { Canvas } from '../canvas/canvas.js';
import { graphql } from '../generated/index.js';
import { useNodeTypes } from '../ir/node-types.js';
import { listNodes } from '../ir/nodes.js';
import { WithNodeTypes } from '../ir/with-node-types.js';
import { EmptyState } from '../ui/empty-state.js';
import { useFocusGivenBack } from '../ui/form-dialog.js';
import { inWords } from '../ui/format.js';
import { JsonView } from '../ui/json-view.js';
import { Loaded } from '../ui/loaded.js';

const VERSION = graphql(`
  query VersionDocument($workflowId: ID!, $version: String!) {
    workflow(id: $workflowId) {
      version(version: $version) {
        ir
      }
    }
  }
`);

interface Props {
  workflowId: string;
  version: string;
  onClose(this: void): void;
}

export function VersionViewer({ workflowId, version, onClose }: Props) {
  useFocusGivenBack();
  const reading = useRead(VERSION, { workflowId, version });
  return (
    <Modal opened onClose={onClose} title={`Version ${version}`} size="100%">
      <Loaded reading={reading}>
        {({ workflow }) =>
          isObject(workflow?.version?.ir) ? (
            <WithNodeTypes>
              <Drawing ir={workflow.version.ir} />
            </WithNodeTypes>
          ) : (
            <EmptyState icon={History} title="There is no such version" />
          )
        }
      </Loaded>
    </Modal>
  );
}

function Drawing({ ir }: { ir: JsonObject }) {
  const [selectedId, select] = useState<string | null>(null);
  const selected = listNodes(ir, useNodeTypes()).find(({ id }) => id === selectedId);
  return (
    <Flex h="calc(90dvh - 80px)" gap="md">
      <Flex
        flex={1}
        miw={0}
        pos="relative"
        bd="1px solid var(--mantine-color-default-border)"
        bdrs="md"
        style={{ overflow: 'hidden' }}
      >
        <Canvas ir={ir} selectedId={selectedId} onSelect={select} />
      </Flex>
      <Box w={300} visibleFrom="sm" component="section" aria-label="Node" style={{ overflowY: 'auto' }}>
        {selected ? (
          <Stack gap="xs" key={selected.id}>
            {Object.entries(selected.node).map(([key, value]) => (
              <div key={key}>
                <Text size="xs" c="dimmed">
                  {inWords(key)}
                </Text>
                <JsonView value={value} />
              </div>
            ))}
          </Stack>
        ) : (
          <Text size="sm" c="dimmed">
            Select a node to see its settings. A published version cannot be changed.
          </Text>
        )}
      </Box>
    </Flex>
  );
}
