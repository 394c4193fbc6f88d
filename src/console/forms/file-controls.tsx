import { CloseButton, Group, Input, Progress, Stack, Text } from '@mantine/core';
import { Upload } from 'lucide-react';
import { type ComponentProps, useId } from 'react';
import type { UploadedFile } from '../api/upload.js';
import { FileLink } from '../ui/file-link.js';
import { type ControlProps, shownOf, wordsOf } from './control.js';
import { isFile } from './field.js';
import classes from './forms.module.css';
import { type Uploads, useUploads } from './use-uploads.js';

/** For a file, or a list of them. */
export function FileControl(props: ControlProps) {
  const { field, label, hideLabel, onChange } = props;
  const id = useId();
  const multiple = field.kind === 'list';
  const files = [shownOf(props)].flat().filter(isFile);
  const uploads = useUploads((file) => onChange(multiple ? [...files, file] : file));
  const most = multiple ? (field.maxItems ?? Infinity) : 1;

  function remove(index: number) {
    const left = files.toSpliced(index, 1);
    if (left.length > 0) onChange(left);
    else onChange(field.default === undefined ? undefined : multiple ? [] : null);
  }

  function start(chosen: File[]) {
    if (!multiple) for (const { dismiss } of uploads.unfinished) dismiss();
    uploads.start(chosen);
  }

  return (
    <Input.Wrapper {...wordsOf(props)} aria-label={undefined} id={id}>
      <Stack gap={6} my={4}>
        <FileRows files={files} uploads={uploads} onRemove={remove} />
        <div className={classes.dropZone}>
          <Upload size={14} />
          {multiple ? 'Choose or drop files' : files.length > 0 ? 'Replace the file' : 'Choose or drop a file'}
          <FilePicker
            id={id}
            aria-label={hideLabel ? label : undefined}
            multiple={multiple}
            required={field.required && !multiple && files.length === 0}
            uploads={{ ...uploads, start }}
            problem={files.length > most ? `Keep at most ${most} files.` : ''}
          />
        </div>
      </Stack>
    </Input.Wrapper>
  );
}

/** It lies unseen over its parent, and keeps its form from being sent while anything is uploading. */
export function FilePicker({
  uploads,
  problem = '',
  ...rest
}: ComponentProps<'input'> & { uploads: Uploads; problem?: string }) {
  return (
    <input
      {...rest}
      type="file"
      className={classes.picker}
      ref={(element) => element?.setCustomValidity(uploads.underWay > 0 ? 'Wait for the upload to finish.' : problem)}
      onChange={({ currentTarget }) => {
        const chosen = Array.from(currentTarget.files ?? []);
        currentTarget.value = '';
        uploads.start(chosen);
      }}
    />
  );
}

interface RowsProps {
  files: UploadedFile[];
  uploads: Uploads;
  onRemove(this: void, index: number): void;
}

export function FileRows({ files, uploads, onRemove }: RowsProps) {
  return (
    <>
      {files.map((file, index) => (
        <Group key={index} gap="xs" wrap="nowrap" justify="space-between">
          <FileLink file={file} />
          <CloseButton aria-label={`Remove ${file.name}`} onClick={() => onRemove(index)} />
        </Group>
      ))}
      {uploads.unfinished.map(({ key, name, share, refusal, dismiss }) => (
        <Group key={key} gap="xs" wrap="nowrap">
          <Stack gap={2} flex={1} miw={0}>
            <Text size="sm" truncate>
              {name}
            </Text>
            {refusal === undefined ? (
              <Progress size="xs" value={share * 100} aria-label={`Uploading ${name}`} />
            ) : (
              <Input.Error role="alert">{refusal}</Input.Error>
            )}
          </Stack>
          <CloseButton aria-label={`Remove ${name}`} onClick={dismiss} />
        </Group>
      ))}
    </>
  );
}
