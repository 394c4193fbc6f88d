// A finding is shown by the innermost control on the page that its path leads into, and otherwise at the top.
import { Alert } from '@mantine/core';
import { type ReactNode, createContext, use, useCallback, useLayoutEffect, useMemo, useState } from 'react';
import type { Finding } from '../ir/finding.js';
import type { Path } from '../ir/nodes.js';
import { Message } from '../ui/message.js';
import classes from './inspector.module.css';
import { isWithin, pointerOf } from './slot.js';

type Placed = Finding & { shownAt: string | undefined };

const PlacedContext = createContext<Placed[]>([]);
const ClaimContext = createContext<(pointer: string) => () => void>(() => () => {});

export function FindingsProvider({ findings, children }: { findings: Finding[]; children: ReactNode }) {
  const [claimed, setClaimed] = useState<string[]>([]);
  const claim = useCallback((pointer: string) => {
    setClaimed((all) => [...all, pointer]);
    return () => setClaimed((all) => all.toSpliced(all.indexOf(pointer), 1));
  }, []);
  const placed = useMemo(() => {
    const innermostFirst = claimed.toSorted((a, b) => b.length - a.length);
    return findings.map((finding) => ({
      ...finding,
      shownAt: innermostFirst.find((at) => isWithin(finding.path, at)),
    }));
  }, [findings, claimed]);
  return (
    <ClaimContext value={claim}>
      <PlacedContext value={placed}>{children}</PlacedContext>
    </ClaimContext>
  );
}

/** The findings that the caller has to show. */
export function useFindingsAt(at: Path): Finding[] {
  const claim = use(ClaimContext);
  const pointer = pointerOf(at);
  useLayoutEffect(() => claim(pointer), [claim, pointer]);
  return use(PlacedContext).filter(({ shownAt }) => shownAt === pointer);
}

export function useHasFindings(paths: Path[]): boolean {
  return use(PlacedContext).some(({ path }) => paths.some((at) => isWithin(path, pointerOf(at))));
}

export function FindingLines({ findings }: { findings: Finding[] }) {
  return findings.map(({ severity, message, hint }, index) => (
    <span key={index} className={classes.finding} data-severity={severity}>
      <Message text={message} />{' '}
      {hint && (
        <span className={classes.hint}>
          <Message text={hint} />
        </span>
      )}
    </span>
  ));
}

export function UnplacedFindings() {
  const findings = use(PlacedContext).filter(({ shownAt }) => shownAt === undefined);
  if (findings.length === 0) return null;
  const color = findings.some(({ severity }) => severity === 'ERROR') ? 'red' : 'orange';
  return (
    <Alert color={color} p="xs" role="status" aria-label="Problems" flex="none">
      <FindingLines findings={findings} />
    </Alert>
  );
}
