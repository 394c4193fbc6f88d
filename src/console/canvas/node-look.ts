import { Puzzle, type LucideIcon } from 'lucide-react';

/** A type that is not known here, such as a plugin's, gets a plain one. `color` is one of Mantine's. */
export function lookOf(type: string): { title: string; icon: LucideIcon; color: string } {
  return { title: type, icon: Puzzle, color: 'gray' }; // UNBUILT
}
