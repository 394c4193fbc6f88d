import { Sparkles } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import type { ModelListQuery, ModelRegisterInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { formatCost } from '../ui/format.js';
import { CapabilityPage } from './capability-page.js';
import { nameField } from './fields.js';
import type { Kind } from './kind.js';

const MODELS = graphql(`
  query ModelList($after: String) {
    models(first: 100, after: $after) {
      nodes {
        id
        name
        global
        provider
        model
        inputUsdPerMillion
        outputUsdPerMillion
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

const PROTOCOLS = { OPENAI_COMPATIBLE: 'OpenAI-compatible', ANTHROPIC: 'Anthropic' };
const price = { control: 'number', advanced: true, placeholder: 'The list price, where it is known' } as const;

const kind: Kind<ModelListQuery['models']['nodes'][number], ModelRegisterInput> = {
  title: 'Models',
  noun: 'model',
  verb: 'Register',
  description: 'The language and embedding models that workflows can use.',
  icon: Sparkles,
  idKey: 'modelId',
  columns: [
    { title: 'Protocol', cell: ({ provider }) => PROTOCOLS[provider] },
    { title: 'Model', cell: ({ model }) => model },
    {
      title: 'Per million tokens',
      cell: ({ inputUsdPerMillion: input, outputUsdPerMillion: output }) =>
        input == null ? 'List price' : `${formatCost(input)} in, ${formatCost(output)} out`,
    },
  ],
  fields: (item) => [
    ...nameField(item),
    {
      path: 'provider',
      label: 'Protocol',
      options: Object.entries(PROTOCOLS),
      required: true,
      initial: item?.provider ?? 'OPENAI_COMPATIBLE',
    },
    { path: 'model', label: 'Model', description: 'What the provider calls it.', required: true, initial: item?.model },
    { path: 'baseUrl', label: 'Base URL', placeholder: "By default, OpenAI's or Anthropic's own", writeOnly: true },
    { path: 'apiKey', label: 'API key', control: 'secret', writeOnly: true },
    {
      ...price,
      path: 'inputUsdPerMillion',
      label: 'US dollars per million input tokens',
      initial: item?.inputUsdPerMillion,
    },
    {
      ...price,
      path: 'outputUsdPerMillion',
      label: 'US dollars per million output tokens',
      initial: item?.outputUsdPerMillion,
    },
  ],
  register: graphql(`
    mutation RegisterModel($input: ModelRegisterInput!) {
      payload: modelRegister(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  update: graphql(`
    mutation UpdateModel($input: ModelUpdateInput!) {
      payload: modelUpdate(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  remove: graphql(`
    mutation DeleteModel($input: ModelDeleteInput!) {
      payload: modelDelete(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  trial: {
    effect: () => 'This sends one real request, which the provider may charge for.',
    fields: () => [
      { path: 'prompt', label: 'Prompt', control: 'long', placeholder: 'Reply with the word ok.' },
      { path: 'embed', label: 'Ask for an embedding', control: 'check' },
    ],
    mutation: graphql(`
      mutation TryModel($input: ModelTryInput!) {
        payload: modelTry(input: $input) {
          trial {
            ...TrialOutcome
          }
          userErrors {
            ...Refusal
          }
        }
      }
    `),
  },
};

export function ModelsPage() {
  return <CapabilityPage kind={kind} pages={usePages(MODELS, {}, (data) => data.models)} />;
}
