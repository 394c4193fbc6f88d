import { Button, Menu, Text } from '@mantine/core';
import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import type { Finding } from '../ir/finding.js';
import type { PlacedNode } from '../ir/nodes.js';
import { FindingLine } from '../ui/finding-line.js';

const MOST_SHOWN = 100;

interface Props {
  findings: Finding[];
  nodes: PlacedNode[];
  onChoose(this: void, nodeId: string | null): void;
}

export function Problems({ findings, nodes, onChoose }: Props) {
  const errors = findings.filter(({ severity }) => severity === 'ERROR');
  const warnings = findings.filter(({ severity }) => severity !== 'ERROR');
  const [Icon, color] = errors[0] ? [CircleX, 'red'] : warnings[0] ? [TriangleAlert, 'orange'] : [CircleCheck, 'gray'];
  const count = findings.length;

  function placeOf({ nodeId }: Finding): string {
    const name = nodes.find(({ id }) => id === nodeId)?.node.name;
    return typeof name === 'string' && name !== '' ? name : (nodeId ?? 'The workflow');
  }

  return (
    <Menu position="bottom-end" width={420} shadow="md">
      <Menu.Target>
        <Button size="xs" variant={count > 0 ? 'light' : 'subtle'} color={color} leftSection={<Icon size={15} />}>
          {count === 0 ? 'No problems' : count === 1 ? '1 problem' : `${count} problems`}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="70vh" style={{ overflowY: 'auto' }}>
        {[...errors, ...warnings].slice(0, MOST_SHOWN).map((finding, index) => (
          <Menu.Item key={index} onClick={() => onChoose(finding.nodeId ?? null)}>
            <FindingLine finding={finding} place={placeOf(finding)} />
          </Menu.Item>
        ))}
        <Text size="xs" c="dimmed" px="sm" py={6}>
          {count > MOST_SHOWN && `${count - MOST_SHOWN} more are not shown. `}
          {errors[0]
            ? 'Errors have to be mended before you can test or publish.'
            : 'Nothing here keeps you from testing or publishing.'}
        </Text>
      </Menu.Dropdown>
    </Menu>
  );
}
