import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { useBlocker } from 'react-router';
import { useViewer } from '../shell/viewer.js';
import { download } from '../ui/download.js';
import { useWorkflow } from '../workflows/open-workflow.js';
import type { DraftStore, Unsaved } from './draft-store.js';
import { printIr } from './parse-ir.js';

const ASK_AFTER_MS = 3000;

/**
 * Leaving saves first, and asks if that fails. An expired session cannot be asked to wait, so what is unsaved then stays
 * in the tab's storage, and is offered to the same person when they are back.
 */
export function LeaveGuard({ store }: { store: DraftStore }) {
  const { workflow } = useWorkflow();
  const slot = `weft.unsaved.${useViewer().principal.id}.${workflow.id}`;
  const [left, setLeft] = useState(() => readLeft(slot, store));
  const [isAsking, setAsking] = useState(false);
  const isGivenUp = useRef(false);
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => currentLocation.pathname !== nextLocation.pathname && store.read().isUnsaved,
  );
  const downloadMine = () => download(`${workflow.key}.json`, store.unsaved().text);

  function keep() {
    try {
      if (store.read().isUnsaved && !isGivenUp.current) sessionStorage.setItem(slot, JSON.stringify(store.unsaved()));
    } catch {
      // The storage is full.
      downloadMine();
    }
  }
  const keepOnClosing = useEffectEvent(keep);
  useEffect(() => () => keepOnClosing(), []);
  useWindowEvent('pagehide', keep);
  useWindowEvent('beforeunload', (event) => store.read().isUnsaved && event.preventDefault());

  useEffect(() => {
    if (blocker.state !== 'blocked') return undefined;
    let isCurrent = true;
    const timer = setTimeout(() => setAsking(true), ASK_AFTER_MS);
    void store.flush().then((isSaved) => isCurrent && (isSaved ? blocker.proceed() : setAsking(true)));
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      setAsking(false);
    };
  }, [blocker, store]);

  function settle(restored?: Unsaved) {
    if (restored) store.restore(restored);
    sessionStorage.removeItem(slot);
    setLeft(undefined);
  }

  return (
    <>
      <Modal opened={isAsking} onClose={() => blocker.reset?.()} title="Leave without saving?">
        <Stack>
          <Text size="sm">Your latest changes have not been saved. If you leave now, they are lost.</Text>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={() => blocker.reset?.()} data-autofocus>
              Stay
            </Button>
            <Button variant="default" onClick={downloadMine}>
              Download mine
            </Button>
            <Button color="red" onClick={() => ((isGivenUp.current = true), blocker.proceed?.())}>
              Leave
            </Button>
          </Group>
        </Stack>
      </Modal>
      <Modal opened={left !== undefined} onClose={() => {}} withCloseButton={false} title="Restore your changes?">
        <Stack>
          <Text size="sm">When you last had this workflow open in this tab, some changes had not been saved.</Text>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={() => settle()}>
              Discard them
            </Button>
            <Button onClick={() => settle(left)} data-autofocus>
              Restore
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}

function readLeft(slot: string, store: DraftStore): Unsaved | undefined {
  const left = JSON.parse(sessionStorage.getItem(slot) ?? 'null') as Unsaved | null;
  if (left && left.text !== printIr(store.read().ir)) return left;
  sessionStorage.removeItem(slot);
  return undefined;
}
