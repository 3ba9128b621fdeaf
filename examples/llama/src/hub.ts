// Downloads a model's files from a Hugging Face hub, or a GGUF file from anywhere, once.
import { type Bytes, type Files, messageOf, type Progress, parseJson, readText } from "./files.ts";
import { openGguf } from "./gguf.ts";
import { readHeader } from "./safetensors.ts";

export const DEFAULT_HUB = "https://huggingface.co";
export const DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

/** Where downloads are kept. */
export interface Store {
  get(url: URL): Promise<Bytes | undefined>;
  /** Keeps all of the file or none. */
  put(url: URL, file: Blob): Promise<void>;
}

export function isModelName(name: string): boolean {
  return /^\w[\w.-]*\/\w[\w.-]*$/.test(name);
}

const isAddress = (text: string): boolean => /^https?:/.test(text) && URL.canParse(text);

/** Gives nothing if the server has no such file. */
async function download(url: URL, name: string, progress: Progress): Promise<Blob | undefined> {
  const response = await fetch(url, { cache: "no-store" }).catch((error: Error) => {
    throw new Error(`cannot fetch ${url}: ${messageOf(error.cause ?? error)}`);
  });
  const { ok, status, headers, body } = response;
  if (status === 404) return undefined;
  if (status === 401 || status === 403) {
    throw new Error(
      `${url} answered ${status}: the model does not exist, or needs a login. ` +
        "Download a gated model yourself, and give its folder or file",
    );
  }
  if (!ok || !body) throw new Error(`${url} answered ${status}`);
  if (headers.get("content-type")?.startsWith("text/html")) {
    throw new Error(`${url} answered with a web page; expected the file`);
  }

  const total = Number(headers.get("content-length"));
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      received += chunk.length;
      // A compressed file is longer than its header says.
      progress(`Downloading ${name}`, received <= total ? received / total : undefined);
      output.enqueue(chunk);
    },
  });
  return new Response(body.pipeThrough(counter)).blob().catch((error) => {
    throw new Error(
      `the download of ${name} broke off after ${received} bytes: ${messageOf(error)}`,
    );
  });
}

/** A server need not give a length, so only the content can show that a file is whole. */
async function checkWhole(name: string, file: Bytes): Promise<Bytes> {
  if (name.endsWith(".safetensors")) await readHeader(name, file);
  if (/\.gguf$/i.test(name)) await openGguf(name, file);
  if (name.endsWith(".json")) parseJson(name, await readText(file));
  return file;
}

/** Downloads a file unless it is kept. That an `optional` one is missing is kept too. */
async function load(
  url: URL,
  store: Store,
  progress: Progress,
  optional = false,
): Promise<Bytes | undefined> {
  const name = url.pathname.replace(/.*\//, "");
  const kept = await store.get(url);
  // An empty file records that the hub has none, so that a second run needs no network.
  if (kept?.size === 0 && optional) return undefined;
  if (kept && (await checkWhole(name, kept).catch(() => false))) return kept;

  const file = await download(url, name, progress);
  if (file) await checkWhole(name, file);
  else if (!optional) return undefined;
  await store.put(url, file ?? new Blob()).catch((error) => {
    console.warn(`${name} cannot be kept for the next run: ${messageOf(error)}`);
  });
  return file;
}

export function hubFiles(hub: string, model: string, store: Store, progress: Progress): Files {
  if (!isAddress(hub))
    throw new Error(`the hub is "${hub}"; expected an address such as ${DEFAULT_HUB}`);
  if (!isModelName(model)) {
    throw new Error(`the model is "${model}"; expected a name such as ${DEFAULT_MODEL}`);
  }
  const urlOf = (name: string) =>
    new URL(`${hub.replace(/\/+$/, "")}/${model}/resolve/main/${name}`);
  return {
    find: (name) => load(urlOf(name), store, progress, true),
    async get(name) {
      const file = await load(urlOf(name), store, progress);
      if (!file) throw new Error(`${model} has no ${name}: ${urlOf(name)} answered 404`);
      return file;
    },
  };
}

/** Whether it is a GGUF file's URL, or a model's name followed by the file's, as in a/b/c.gguf. */
export function isRemoteGguf(model: string): boolean {
  if (isAddress(model)) return /\.gguf$/i.test(new URL(model).pathname);
  return /^(\w[\w.+-]*\/){2,}\w[\w.+-]*\.gguf$/i.test(model);
}

export async function fetchGguf(
  hub: string,
  model: string,
  store: Store,
  progress: Progress,
): Promise<Bytes> {
  if (!isAddress(model)) {
    const [owner, name, ...path] = model.split("/");
    return hubFiles(hub, `${owner}/${name}`, store, progress).get(path.join("/"));
  }
  const file = await load(new URL(model), store, progress);
  if (!file) throw new Error(`${model} answered 404`);
  return file;
}
