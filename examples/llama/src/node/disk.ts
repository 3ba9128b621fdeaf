// Models in folders, and downloads that are kept in one.
import { mkdir, open, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Bytes, type Files, folderFiles } from "../files.ts";
import type { Store } from "../hub.ts";

/** Node's own `openAsBlob` misreads files of over 4 GiB, and shards often are. */
export async function findFile(path: string): Promise<Bytes | undefined> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
  });
  if (!found?.isFile()) return undefined;
  const read = async (start: number, end: number) => {
    const bytes = new Uint8Array(end - start);
    const file = await open(path);
    const { bytesRead } = await file
      .read(bytes, 0, bytes.length, start)
      .finally(() => file.close());
    if (bytesRead < bytes.length) throw new Error(`${path} has shrunk since it was opened`);
    return bytes.buffer;
  };
  return { size: found.size, slice: (start, end) => ({ arrayBuffer: () => read(start, end) }) };
}

export function diskFiles(folder: string): Files {
  return folderFiles(folder, (name) => findFile(join(folder, name)));
}

export function diskStore(folder: string): Store {
  const pathOf = (url: URL) => join(folder, url.host, url.pathname.replace("/resolve/main/", "/"));
  return {
    get: (url) => findFile(pathOf(url)),
    async put(url, file) {
      const path = pathOf(url);
      // It gets its name only once it is whole.
      const partial = `${path}.${process.pid}.partial`;
      await mkdir(dirname(path), { recursive: true });
      try {
        await writeFile(partial, file.stream(), { flush: true });
        await rename(partial, path);
      } finally {
        await rm(partial, { force: true });
      }
    },
  };
}
