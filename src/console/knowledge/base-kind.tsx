import { Badge, Group, Select } from '@mantine/core';
import { BookOpen } from 'lucide-react';
import { useAllPages } from '../api/use-all-pages.js';
import { usePages } from '../api/use-pages.js';
import { type ControlProps, descriptionField, nameField } from '../capabilities/fields.js';
import type { Kind } from '../capabilities/kind.js';
import type { BaseFactsFragment, KnowledgeBaseCreateInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { formatCount } from '../ui/format.js';

graphql(`
  fragment BaseFacts on KnowledgeBase {
    id
    name
    global
    description
    embeddingModel
    chunkSize
    totalDocuments
    pendingDocuments
    failedDocuments
  }
`);

const MODELS = graphql(`
  query EmbeddingModelOptions($after: String) {
    models(first: 500, after: $after) {
      nodes {
        name
        provider
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

export const searchedBy = ({ embeddingModel }: BaseFactsFragment) =>
  embeddingModel ? `Keywords and ${embeddingModel}` : 'Keywords';

export const baseKind: Kind<BaseFactsFragment, KnowledgeBaseCreateInput> = {
  title: 'Knowledge bases',
  noun: 'knowledge base',
  verb: 'Create',
  description: 'Documents that workflows can search.',
  icon: BookOpen,
  idKey: 'knowledgeBaseId',
  loss: 'Its documents go with it.',
  link: ({ id }) => `/knowledge/${id}`,
  columns: [
    {
      title: 'Documents',
      cell: ({ totalDocuments, pendingDocuments, failedDocuments }) => (
        <Group gap="xs">
          {formatCount(totalDocuments)}
          {pendingDocuments > 0 && <Badge color="blue">{formatCount(pendingDocuments)} pending</Badge>}
          {failedDocuments > 0 && <Badge color="red">{formatCount(failedDocuments)} failed</Badge>}
        </Group>
      ),
    },
    { title: 'Searched by', cell: searchedBy },
  ],
  fields(item) {
    const again = item ? ' A change has every document indexed again.' : '';
    return [
      ...nameField(item),
      descriptionField(item),
      {
        path: 'embeddingModel',
        label: 'Embedding model',
        description: `With one, a search also finds what is close in meaning.${again}`,
        placeholder: 'None: search by keywords alone',
        control: ModelControl,
        initial: item?.embeddingModel,
      },
      {
        path: 'chunkSize',
        label: 'Chunk size',
        description: `The most characters in a passage that a search gives, from 100 to 2,000.${again}`,
        placeholder: '1000',
        control: 'number',
        initial: item?.chunkSize,
      },
    ];
  },
  register: graphql(`
    mutation CreateKnowledgeBase($input: KnowledgeBaseCreateInput!) {
      payload: knowledgeBaseCreate(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  update: graphql(`
    mutation UpdateKnowledgeBase($input: KnowledgeBaseUpdateInput!) {
      payload: knowledgeBaseUpdate(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  remove: graphql(`
    mutation DeleteKnowledgeBase($input: KnowledgeBaseDeleteInput!) {
      payload: knowledgeBaseDelete(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
};

function ModelControl({ value, onChange, error, ...common }: ControlProps) {
  const models = useAllPages(usePages(MODELS, {}, (data) => data.models));
  const chosen = (value as string) || null;
  const names = models.data?.filter(({ provider }) => provider === 'OPENAI_COMPATIBLE').map(({ name }) => name) ?? [];
  return (
    <Select
      {...common}
      clearable
      nothingFoundMessage="No OpenAI-compatible model is registered"
      error={models.error ?? error}
      data={[...new Set(chosen ? [...names, chosen] : names)]}
      value={chosen}
      onChange={(name) => onChange(name)}
    />
  );
}
