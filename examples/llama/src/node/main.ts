// The command line. The answer goes to standard output, and all else to standard error.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { create } from "webgpu";
import { createContext, requestDevice } from "wgemm";
import { type Files, messageOf, type Progress } from "../files.ts";
import {
  DEFAULT_HUB,
  DEFAULT_MODEL,
  fetchGguf,
  hubFiles,
  isModelName,
  isRemoteGguf,
} from "../hub.ts";
import {
  answer,
  DEFAULT_CONTEXT,
  DEFAULT_MAX_TOKENS,
  encodePrompt,
  loadDecoder,
  type Model,
  openGgufModel,
  openModel,
} from "../llama.ts";
import { diskFiles, diskStore, findFile } from "./disk.ts";

const usage = `Usage: ./run llama [OPTIONS] PROMPT
       ./run llama --web [--port N]

  --model NAME|FOLDER  A Llama on the hub, or in a folder (${DEFAULT_MODEL})
  --model FILE         A GGUF file: a path, a URL, or OWNER/NAME/FILE.gguf on the hub
  --tokenizer NAME     A model on the hub, or a folder, whose tokenizer replaces the model's own
  --max-tokens N       The longest answer (${DEFAULT_MAX_TOKENS})
  --context N          The most tokens of prompt and answer together (${DEFAULT_CONTEXT})
  --hub URL            Where models are downloaded from (${DEFAULT_HUB})
  --cache FOLDER       Where downloads are kept
  --default-limits     Use WebGPU's default limits, and no optional feature
`;

const options = {
  model: { type: "string", default: DEFAULT_MODEL },
  tokenizer: { type: "string" },
  "max-tokens": { type: "string" },
  context: { type: "string" },
  hub: { type: "string", default: DEFAULT_HUB },
  cache: { type: "string", default: join(homedir(), ".cache", "wgemm-llama") },
  "default-limits": { type: "boolean" },
  web: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

const { stdout, stderr } = process;
const CLEAR_LINE = stderr.isTTY ? "\r\x1b[K" : "";

let shown = "";
/** One line that changes on a terminal, and a line for each step in a log. */
const progress: Progress = (step, fraction) => {
  const percent = fraction === undefined ? "" : ` ${Math.floor(100 * fraction)}%`;
  const line = stderr.isTTY ? CLEAR_LINE + step + percent : `${step}\n`;
  if (line !== shown) stderr.write(line);
  shown = line;
};

function count(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`--${option} is "${text}"; expected a whole number above 0`);
}

type Places = Record<"model" | "hub" | "cache", string> & { tokenizer?: string };

function filesOf(option: string, name: string, { hub, cache }: Places): Files {
  const found = statSync(name, { throwIfNoEntry: false });
  if (found?.isDirectory()) return diskFiles(name);
  if (!found && isModelName(name) && !name.endsWith(".gguf"))
    return hubFiles(hub, name, diskStore(cache), progress);
  const others = option === "model" ? ", a GGUF file that exists," : ",";
  throw new Error(
    `--${option} is "${name}"; expected a folder${others} or a name such as ${DEFAULT_MODEL}`,
  );
}

async function open(places: Places, context?: number): Promise<Model> {
  const { model, hub, cache } = places;
  const tokenizer = places.tokenizer ? filesOf("tokenizer", places.tokenizer, places) : undefined;
  let file = await findFile(model);
  if (!file && isRemoteGguf(model)) file = await fetchGguf(hub, model, diskStore(cache), progress);
  if (file) return openGgufModel(model, file, context, tokenizer);
  return openModel(filesOf("model", model, places), context, tokenizer);
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.help) return void stdout.write(usage);
  if (values.web) throw new Error("--web must come first; the page asks for the model and prompt");
  if (positionals.length === 0) throw new Error(`there is no prompt\n\n${usage.trimEnd()}`);
  const maxTokens = count("max-tokens", values["max-tokens"]);
  const model = await open(values, count("context", values.context));
  const prompt = encodePrompt(model, positionals.join(" "));

  const defaultLimits = values["default-limits"];
  const { device, adapter } = await requestDevice({ gpu: create([]), defaultLimits });
  try {
    const decoder = await loadDecoder(await createContext(device, { adapter }), model, progress);
    stderr.write(`${CLEAR_LINE}Running on ${adapter.info.device}\n`);
    const write = (piece: string) => stdout.write(piece);
    const summary = await answer(model, decoder, prompt, { write, maxTokens });
    stdout.write("\n");
    stderr.write(`${summary}\n`);
  } finally {
    device.destroy();
  }
}

// A reader such as `head` may leave before the answer ends.
stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") stderr.write(`llama: ${error.message}\n`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

await main().catch((error) => {
  stderr.write(`${CLEAR_LINE}llama: ${messageOf(error)}\n`);
  process.exitCode = 1;
});
