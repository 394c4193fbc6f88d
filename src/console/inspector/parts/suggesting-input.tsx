import { Autocomplete, type AutocompleteProps, type ComboboxItem, Text } from '@mantine/core';

export interface Suggestion {
  name: string;
  description?: string | null;
}

/** A name that is picked or typed. One that is complete, or like none of them, is offered them all. */
export function SuggestingInput({ suggestions, ...rest }: AutocompleteProps & { suggestions: Suggestion[] }) {
  const descriptions = new Map(suggestions.map(({ name, description }) => [name, description]));
  return (
    <Autocomplete
      {...rest}
      spellCheck={false}
      data={[...descriptions.keys()]}
      filter={({ options, search }) => {
        const like = (options as ComboboxItem[]).filter(({ value }) =>
          value.toLowerCase().includes(search.toLowerCase()),
        );
        return like.length === 0 || descriptions.has(search) ? options : like;
      }}
      renderOption={({ option: { value } }) => (
        <Text size="xs" truncate>
          {value}{' '}
          <Text span inherit c="dimmed" ml={4}>
            {descriptions.get(String(value))}
          </Text>
        </Text>
      )}
    />
  );
}
