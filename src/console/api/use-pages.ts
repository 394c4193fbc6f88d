import { useCallback, useEffect, useEffectEvent, useState } from 'react';
import { type AnyVariables, type TypedDocumentNode, useClient } from 'urql';
import type { PageEndFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { askAnew } from './client.js';
import { describeError } from './describe-error.js';
import type { Reading } from './use-read.js';

graphql(`
  fragment PageEnd on PageInfo {
    hasNextPage
    endCursor
  }
`);

interface Connection<Item> {
  nodes: Item[];
  pageInfo: PageEndFragment;
}

export interface Pages<Item> extends Reading<Item[]> {
  /** Adds the next page. Undefined if there is none. */
  more?: () => void;
}

type Loaded<Item> = { key: string; pages: Connection<Item>[]; error?: string; round: number };

/** Reads a connection, whose query takes `$after`, a page at a time. `reload` reads as many pages as are shown. */
export function usePages<Data, Variables extends AnyVariables, Item>(
  query: TypedDocumentNode<Data, Variables>,
  /** With null, it waits. */
  variables: NoInfer<Variables> | null,
  connectionOf: (data: Data) => Connection<Item> | null | undefined,
): Pages<Item> {
  const client = useClient();
  const key = JSON.stringify(variables);
  const [wanted, setWanted] = useState({ key, pages: 1, round: 0 });
  const [loaded, setLoaded] = useState<Loaded<Item>>();
  const { round } = wanted;
  const count = wanted.key === key ? wanted.pages : 1;
  const shown = loaded?.key === key ? loaded : undefined;

  const load = useEffectEvent(async (): Promise<Loaded<Item>> => {
    const pages = shown?.round === round && !shown.error ? [...shown.pages] : [];
    while (pages.length < count && pages.at(-1)?.pageInfo.hasNextPage !== false) {
      const after = pages.at(-1)?.pageInfo.endCursor;
      const { data, error } = await askAnew(client, query, { ...(variables as Variables), after });
      const page = data && connectionOf(data);
      if (error || !page)
        return { key, round, pages: shown?.pages ?? [], error: error ? describeError(error) : 'It was not found.' };
      pages.push(page);
    }
    return { key, round, pages };
  });

  useEffect(() => {
    if (key === 'null') return undefined;
    let isCurrent = true;
    void load().then((result) => isCurrent && setLoaded(result));
    return () => void (isCurrent = false);
  }, [client, key, count, round]);

  const hasMore = shown?.pages.at(-1)?.pageInfo.hasNextPage;
  return {
    data: shown?.pages.length ? shown.pages.flatMap(({ nodes }) => nodes) : undefined,
    error: shown?.error,
    loading: shown?.round !== round || (!shown.error && hasMore === true && shown.pages.length < count),
    reload: useCallback(() => setWanted((last) => ({ ...last, round: last.round + 1 })), []),
    more: hasMore ? () => setWanted({ key, round, pages: count + 1 }) : undefined,
  };
}
