import { readCredential } from './credential.js';

export type UploadedFile = { id: string; name: string; mediaType: string; size: number };

interface Options {
  /** From 0 to 1. */
  onProgress?(this: void, share: number): void;
  signal?: AbortSignal;
}

/** Rejects with the server's reason. It does not use `fetch`, which tells nothing of how much has been sent. */
export function upload(file: File, { onProgress, signal }: Options = {}): Promise<UploadedFile> {
  return new Promise((resolve, reject) => {
    const body = new FormData();
    body.append('file', file);
    const request = new XMLHttpRequest();
    request.open('POST', '/files');
    request.setRequestHeader('authorization', `Bearer ${readCredential()}`);
    request.responseType = 'json';
    request.upload.addEventListener('progress', ({ loaded, total }) => onProgress?.(loaded / total));
    request.addEventListener('loadend', () => {
      if (request.status === 201) return resolve(request.response as UploadedFile);
      const refusal = request.response as { errors?: { message: string }[] } | null;
      reject(new Error(refusal?.errors?.[0]?.message ?? 'The upload failed. Check your connection, and try again.'));
    });
    signal?.addEventListener('abort', () => request.abort());
    request.send(body);
  });
}
