// Reads GGUF files, of versions 2 and 3.
import { refuse } from "./error.js";
import { type GgufValue, quote, readHeader } from "./gguf_header.js";
import { type GgufSource, openSource, refuseGguf } from "./gguf_source.js";
import { GgufTensor, isSupported } from "./gguf_tensor.js";

/** A GGUF file whose header has been read. Made by {@link readGguf}. */
export interface Gguf {
  readonly metadata: Readonly<Record<string, GgufValue | undefined>>;
  /** Of all tensors, in the order of their data, which is the order to read a stream in. */
  readonly names: readonly string[];
  /** Throws if there is none of this name, or if wgemm does not support its type. */
  tensor(name: string): GgufTensor;
  /** Cancels the rest of a stream. A `Blob` needs no closing. */
  close(): Promise<void>;
}

/** The insertions and deletions that turn one name into the other, as the command line counts them. */
function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, i) => i);
  for (const letter of from) {
    const above = row;
    let left = Infinity;
    row = above.map((distance, i) => {
      left = letter === to[i - 1] ? (above[i - 1] as number) : Math.min(distance, left) + 1;
      return left;
    });
  }
  return row[to.length] as number;
}

function refuseName(name: string, names: string[]): never {
  if (typeof name !== "string") refuse("name", name, "a string");
  const start = (text: string) => text.slice(0, 100).toLowerCase();
  const scored = names.map((other) => ({ other, score: editDistance(start(name), start(other)) }));
  const nearest = scored.sort((a, b) => a.score - b.score).slice(0, 5);
  const list = nearest.map(({ other }) => quote(other)).join(", ");
  refuseGguf(
    `has no tensor ${quote(name)}${list ? `; the nearest are ${list}` : ", nor any other"}`,
  );
}

/**
 * Reads a GGUF file's header. Tensors stay in the source until you read or upload them.
 *
 * @example
 * const weights = (await readGguf(file)).tensor("blk.0.attn_q.weight");
 * const y = await context.matmul(x, await weights.read(), weights.options);
 */
export async function readGguf(source: GgufSource): Promise<Gguf> {
  const bytes = openSource(source);
  // A stream that has failed fails again when it is cancelled, which is no news.
  const close = async () => void (await bytes.close().catch(() => {}));
  try {
    const { metadata, entries } = await readHeader(bytes);
    const byName = new Map(entries.sort((a, b) => a.offset - b.offset).map((e) => [e.name, e]));
    const names = [...byName.keys()];
    const tensor = (name: string) =>
      new GgufTensor(bytes, byName.get(name) ?? refuseName(name, names));
    // So a file that is cut short is refused now, and not halfway through loading it.
    for (const entry of entries) {
      if (isSupported(entry)) tensor(entry.name);
      else if (entry.offset > bytes.size) refuseGguf(`is truncated before ${quote(entry.name)}`);
    }
    return { metadata, names, tensor, close };
  } catch (error) {
    await close();
    throw error;
  }
}
