import { readCredential } from './credential.js';

export type UploadedFile = { id: string; name: string; mediaType: string; size: number };

/** Rejects with the server's reason. */
export async function upload(file: File): Promise<UploadedFile> {
  const body = new FormData();
  body.append('file', file);
  const response = await fetch('/files', {
    method: 'POST',
    headers: { authorization: `Bearer ${readCredential()}` },
    body,
  });
  const answer = (await response.json()) as UploadedFile & { errors?: { message: string }[] };
  if (!response.ok) throw new Error(answer.errors?.[0]?.message);
  return answer;
}
