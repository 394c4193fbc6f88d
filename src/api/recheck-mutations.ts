import { type GraphQLSchema, defaultFieldResolver } from 'graphql';
import { requireUndiminished } from '../access/revocation.js';
import type { RequestContext } from '../features/context.js';

/**
 * A request's mutations run in turn, and one may wait for as long as its caller likes. So each after the first checks
 * the credential again, or a caller could leave one waiting for the moment that they are shut out.
 */
export function recheckMutations(schema: GraphQLSchema): GraphQLSchema {
  const begun = new WeakSet<RequestContext>();
  for (const field of Object.values(schema.getMutationType()?.getFields() ?? {})) {
    const { resolve = defaultFieldResolver } = field;
    field.resolve = async (root, args, ctx: RequestContext, info) => {
      if (begun.has(ctx) && ctx.actor.tenantId !== null) await ctx.transaction((tx) => requireUndiminished(tx, ctx));
      begun.add(ctx);
      return resolve(root, args, ctx, info);
    };
  }
  return schema;
}
