import { topologyOf } from '../ir/graph/topology.js';
import type { GraphNode } from '../ir/workflow.js';

/**
 * Edges feed *slots*. The forward edges into a node feed the slot numbered like its rank, and the edges that go back
 * to it feed a second slot, numbered after all the ranks.
 */
export interface Slot {
  rank: number;
  goesBack: boolean;
  /** One bit per slot that can still feed this one. */
  upstream: bigint;
  /** The arrivals that it takes to run the node. */
  needs: number;
  /** Whether the first arrival ends the wait for the others. */
  races: boolean;
}

/** What the router needs to know of a node. */
interface Route {
  /** The slots that each exit feeds. */
  exits: ReadonlyMap<string, number[]>;
  /** The heads of the cycles that hold it, outermost first. */
  heads: number[];
}

export interface Routes {
  starts: number[];
  slots: Slot[];
  routes: Route[];
  cycles: ReadonlyMap<number, ReadonlySet<number>>;
}

export function bitOf(slot: number): bigint {
  return 1n << BigInt(slot);
}

/** The routes of a checked graph, given its nodes in rank order. */
export function routesOf(order: readonly GraphNode[]): Routes {
  const { rankOf, predecessors, cycles } = topologyOf(order);
  const backSlot = (head: number) => order.length + head;

  const routes = order.map((node, rank): Route => {
    const slotsOf = (ids: string[]) =>
      ids.flatMap((id) => rankOf.get(id) ?? []).map((to) => (to > rank ? to : backSlot(to)));
    return {
      exits: new Map([...node.exits].map(([exit, ids]) => [exit, slotsOf(ids)])),
      heads: [...cycles].filter(([, members]) => members.has(rank)).map(([head]) => head),
    };
  });

  const sourcesOf = (rank: number, goesBack: boolean) =>
    (predecessors[rank] ?? []).filter((source) => source >= rank === goesBack);

  const upstreams = new Map<number, bigint>();
  function upstreamOf(slot: number): bigint {
    let upstream = upstreams.get(slot);
    if (upstream !== undefined) return upstream;
    const rank = slot % order.length;
    upstream = 0n;
    for (const source of sourcesOf(rank, slot !== rank)) {
      // An edge that leaves a cycle counts only once it is known that the round does not go back.
      const left = (routes[source]?.heads ?? []).filter((head) => !cycles.get(head)?.has(rank));
      for (const feeder of [source, ...left.map(backSlot)]) upstream |= bitOf(feeder) | upstreamOf(feeder);
    }
    upstreams.set(slot, upstream);
    return upstream;
  }

  const forward = order.map(({ config }, rank): Slot => {
    const needs = config.join === 'all' ? Math.max(1, sourcesOf(rank, false).length) : 1;
    return { rank, goesBack: false, upstream: upstreamOf(rank), needs, races: config.join === 'first' };
  });
  const back = order.map((_, rank): Slot => ({
    rank,
    goesBack: true,
    upstream: upstreamOf(backSlot(rank)),
    needs: 1,
    races: false,
  }));
  const starts = order.flatMap((node, rank) => (node.spec.flow === 'start' ? [rank] : []));
  return { starts, slots: [...forward, ...back], routes, cycles };
}
