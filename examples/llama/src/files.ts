// A model's files, wherever they come from.

/** The part of a `Blob` that is needed here. Weights are read a piece at a time. */
export interface Bytes {
  readonly size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

export interface Files {
  /** Throws if the model lacks the file. */
  get(name: string): Promise<Bytes>;
  /** For a file that a model need not have. */
  find(name: string): Promise<Bytes | undefined>;
}

/** Is told of each step of loading, with the fraction of it that is done if that is known. */
export type Progress = (step: string, fraction?: number) => void;

export type Json = Record<string, unknown>;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function folderFiles(folder: string, find: Files["find"]): Files {
  return {
    find,
    async get(name) {
      const file = await find(name);
      if (!file) throw new Error(`the folder ${folder} has no ${name}`);
      return file;
    },
  };
}

export async function readText(file: Bytes, start = 0, end = file.size): Promise<string> {
  return new TextDecoder().decode(await file.slice(start, end).arrayBuffer());
}

export function parseJson(name: string, text: string): Json {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${messageOf(error)}`);
  }
  if (typeof value === "object" && value && !Array.isArray(value)) return value as Json;
  throw new Error(`${name} is not a JSON object`);
}

export async function getJson(files: Files, name: string): Promise<Json> {
  return parseJson(name, await readText(await files.get(name)));
}

export async function findJson(files: Files, name: string): Promise<Json | undefined> {
  const file = await files.find(name);
  return file && parseJson(name, await readText(file));
}
