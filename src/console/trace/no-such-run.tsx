import { SearchX } from 'lucide-react';
import { EmptyState } from '../ui/empty-state.js';

export function NoSuchRun() {
  return (
    <EmptyState icon={SearchX} title="There is no such run">
      It may have been deleted, or may not be yours to read.
    </EmptyState>
  );
}
