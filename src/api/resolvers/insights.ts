import { loadFindings, loadTotals, openWindow } from '../../features/insights/insights.js';
import type { Resolvers } from '../generated/resolvers.js';

export const insights: Resolvers = {
  Workflow: {
    insights: (workflow, request, ctx) => openWindow(ctx, workflow, request),
  },
  Insights: {
    totals: async (window, _, ctx) => (await loadTotals(ctx, window)).totals,
    byDay: async (window, _, ctx) => (await loadTotals(ctx, window)).byDay,
    truncatedAt: async (window, _, ctx) => (await loadTotals(ctx, window)).truncatedAt,
    sampledRuns: async (window, _, ctx) => (await loadFindings(ctx, window)).sampledRuns,
    nodes: async (window, _, ctx) => (await loadFindings(ctx, window)).nodes,
    branches: async (window, _, ctx) => (await loadFindings(ctx, window)).branches,
    advice: async (window, _, ctx) => (await loadFindings(ctx, window)).advice,
  },
};
