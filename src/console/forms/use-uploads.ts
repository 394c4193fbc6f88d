import { randomId } from '@mantine/hooks';
import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { type UploadedFile, upload } from '../api/upload.js';

interface Upload {
  key: string;
  name: string;
  share: number;
  refusal?: string;
  /** Stops it, or forgets that it was refused. */
  dismiss(this: void): void;
}

export interface Uploads {
  /** Those under way, and those that were refused. */
  unfinished: Upload[];
  underWay: number;
  start(this: void, files: File[]): void;
}

export function useUploads(onUploaded: (file: UploadedFile) => void): Uploads {
  const [unfinished, setUnfinished] = useState<Upload[]>([]);
  const [controllers] = useState(() => new Set<AbortController>());
  // The form changes during an upload, and an older callback would undo that.
  const latest = useRef(onUploaded);
  useLayoutEffect(() => void (latest.current = onUploaded));
  useEffect(() => () => controllers.forEach((controller) => controller.abort()), [controllers]);

  async function send(file: File) {
    const key = randomId();
    const controller = new AbortController();
    const update = (change: Partial<Upload>) =>
      setUnfinished((all) => all.map((one) => (one.key === key ? { ...one, ...change } : one)));
    function dismiss() {
      controller.abort();
      setUnfinished((all) => all.filter((one) => one.key !== key));
    }
    controllers.add(controller);
    setUnfinished((all) => [...all, { key, name: file.name, share: 0, dismiss }]);
    try {
      const uploaded = await upload(file, { signal: controller.signal, onProgress: (share) => update({ share }) });
      // Rendered at once, so that the next upload to finish adds to this one's result.
      flushSync(() => (latest.current(uploaded), dismiss()));
    } catch (error) {
      update({ refusal: (error as Error).message });
    }
    controllers.delete(controller);
  }

  return {
    unfinished,
    underWay: unfinished.filter(({ refusal }) => refusal === undefined).length,
    start(files) {
      setUnfinished((all) => all.filter(({ refusal }) => refusal === undefined));
      for (const file of files) void send(file);
    },
  };
}
