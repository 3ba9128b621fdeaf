// Models in a folder that the user picks, and downloads that the browser keeps.
import { type Files, folderFiles } from "../files.ts";
import type { Store } from "../hub.ts";

export function pickedFiles(picked: File[]): Files {
  const [folder] = picked[0].webkitRelativePath.split("/");
  return folderFiles(folder, async (name) =>
    picked.find((file) => file.webkitRelativePath === `${folder}/${name}`),
  );
}

const openCache = async (): Promise<Cache> => caches.open("wgemm-llama");

export const browserStore: Store = {
  async get(url) {
    try {
      return await (await (await openCache()).match(url))?.blob();
    } catch {
      // A browser may deny a page its storage. `put` then warns of it.
      return undefined;
    }
  },
  put: async (url, file) => (await openCache()).put(url, new Response(file)),
};
