import { type DocumentNode, GraphQLError, type GraphQLSchema, getOperationAST, parse } from 'graphql';
import { LRUCache } from 'lru-cache';
import { type Actor, anonymous } from '../../access/actor.js';
import type { Limits } from '../../base/limits.js';
import { measure } from './measure.js';
import { validateDocument } from './validate-document.js';

/** graphql finds each error's line by reading the text from its start, so a longer text's errors go without. */
const LOCATED_LENGTH = 5000;
const CACHED_CHARACTERS = 1_000_000;

interface OperationRequest {
  query: string;
  operationName?: string | null;
  variables?: Record<string, unknown> | null;
}

type Reading = { document: DocumentNode; errors?: undefined } | { document?: undefined; errors: GraphQLError[] };

/** Parses, validates and measures an operation, for HTTP and sockets alike. Nothing runs unless it gives a document. */
export type ReadOperation = (request: OperationRequest, actor: Actor) => Reading;

export function createOperationReader(schema: GraphQLSchema, limits: Limits): ReadOperation {
  const valid = new LRUCache<string, DocumentNode>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (_document, query) => query.length,
  });

  function past(limit: 'Length' | 'Tokens' | 'Depth' | 'Aliases' | 'Cost', advice: string): Reading {
    const setting = `WEFT_LIMIT_OPERATION_${limit.toUpperCase()}`;
    const message = `The operation is past the ${limit.toLowerCase()} limit of ${limits[`operation${limit}`]} (${setting}).`;
    return refusal('LIMIT_EXCEEDED', [new GraphQLError(`${message} ${advice}`)]);
  }

  function readDocument(query: string): Reading {
    if (query.length > limits.operationLength) return past('Length', 'Send large values as variables.');
    const cached = valid.get(query);
    if (cached) return { document: cached };

    let document;
    try {
      document = parse(query, { maxLexicalTokens: limits.operationTokens, noLocation: query.length > LOCATED_LENGTH });
    } catch (error) {
      if (!(error instanceof GraphQLError)) throw error;
      return error.message.endsWith('tokens. Parsing aborted.')
        ? past('Tokens', 'Send large values as variables.')
        : refusal('GRAPHQL_PARSE_FAILED', [error]);
    }
    const errors = validateDocument(schema, document);
    if (errors.length > 0) return refusal('GRAPHQL_VALIDATION_FAILED', errors);
    valid.set(query, document);
    return { document };
  }

  function read({ query, operationName, variables }: OperationRequest, actor: Actor): Reading {
    const { document, errors } = readDocument(query);
    if (errors) return { errors };
    const operation = getOperationAST(document, operationName);
    if (!operation) {
      const error = new GraphQLError('`operationName` must name one of the operations in `query`.');
      return refusal('OPERATION_RESOLUTION_FAILURE', [error]);
    }

    const { depth, aliases, cost } = measure({ schema, document, operation, variables: variables ?? {}, limits });
    if (depth > limits.operationDepth) return past('Depth', `It has ${depth} levels.`);
    if (aliases > limits.operationAliases) return past('Aliases', 'Split it into several requests.');
    // Each alias can repeat a sign-in or the whole schema, at the price of one request.
    if (actor === anonymous && aliases > limits.anonymousAliases) {
      const message = `More than ${limits.anonymousAliases} aliases need a valid key or session token (WEFT_LIMIT_ANONYMOUS_ALIASES).`;
      return refusal('UNAUTHENTICATED', [new GraphQLError(message)]);
    }
    if (cost > limits.operationCost)
      return past('Cost', `It costs ${cost}. Ask for fewer fields, or a smaller \`first\`.`);
    return { document };
  }

  return (request, actor) => {
    try {
      return read(request, actor);
    } catch (error) {
      // The parser recurses, so brackets by the thousand overflow the stack before anything can count them.
      if (error instanceof RangeError) return past('Depth', 'It is nested too deeply to read.');
      throw error;
    }
  };
}

function refusal(code: string, errors: readonly GraphQLError[]): Reading {
  return {
    errors: errors.map(
      ({ message, source, positions }) => new GraphQLError(message, { source, positions, extensions: { code } }),
    ),
  };
}
