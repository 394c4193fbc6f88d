import { type Detour, detourOf } from './detour.js';
import { type Figure, keyOf } from './figures.js';
import type { Port } from './ports.js';

export interface Link {
  key: string;
  from: Figure;
  port: Port;
  to: Figure;
  detour?: Detour;
}

/** The edges that can be drawn. An exit to a node that is missing, or beyond a loop's wall, has none. */
export function linksOf(figures: Figure[]): Link[] {
  const byId = new Map<string, Figure[]>();
  for (const figure of figures) byId.set(figure.placed.id, [...(byId.get(figure.placed.id) ?? []), figure]);
  return figures.flatMap((from) =>
    from.ports.flatMap((port, index) =>
      port.targets.flatMap((id) => {
        const to = byId.get(id)?.find(({ parent }) => parent === from.parent);
        if (!to) return [];
        const detour = detourOf(from, from.seats[index]!.y, to, figures);
        return [{ key: `${from.key}%${keyOf(port.exit)}%${to.key}`, from, port, to, detour }];
      }),
    ),
  );
}

export const mayLink = (from: Figure, to: Figure) => from !== to && from.parent === to.parent && to.enterable;
