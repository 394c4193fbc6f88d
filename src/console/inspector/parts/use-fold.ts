import { useState } from 'react';
import type { Path } from '../../ir/nodes.js';
import { useHasFindings } from '../findings.js';

/** A fold opens when something in it is flagged, and stays open once that is mended. */
export function useFold(paths: Path[]): [isOpen: boolean, toggle: () => void] {
  const isFlagged = useHasFindings(paths);
  const [fold, setFold] = useState({ isOpen: isFlagged, isFlagged });
  if (fold.isFlagged !== isFlagged) setFold({ isOpen: fold.isOpen || isFlagged, isFlagged });
  return [fold.isOpen, () => setFold({ isOpen: !fold.isOpen, isFlagged })];
}
