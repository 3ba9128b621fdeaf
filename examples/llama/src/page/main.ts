// The page. Its address may have ?model=, ?hub= and ?default-limits, as on the command line.
import { createContext, requestDevice } from "wgemm";
import type { Decoder } from "../decoder.ts";
import { messageOf, type Progress } from "../files.ts";
import { DEFAULT_HUB, DEFAULT_MODEL, fetchGguf, hubFiles, isRemoteGguf } from "../hub.ts";
import {
  answer,
  encodePrompt,
  loadDecoder,
  type Model,
  openGgufModel,
  openModel,
} from "../llama.ts";
import { browserStore, pickedFiles } from "./storage.ts";

const element = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const inputs = ["model", "folder", "file", "tokenizer"].map(element<HTMLInputElement>);
const [name, folder, file, tokenizer] = inputs;
const [ask, stop] = ["ask", "stop"].map(element<HTMLButtonElement>);
const [status, error, output] = ["status", "error", "answer"].map(element<HTMLElement>);
const prompt = element<HTMLTextAreaElement>("prompt");
const bar = element<HTMLProgressElement>("progress");
const query = new URLSearchParams(location.search);

const progress: Progress = (step, fraction) => {
  if (status.textContent !== step) status.textContent = step;
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
};

/** What the last prompt loaded, which the next one uses again. */
let loaded: { model?: Model; device?: GPUDevice; decoder?: Decoder } = {};

function unload(): void {
  loaded.device?.destroy();
  loaded = {};
}

async function open(): Promise<Model> {
  const hub = query.get("hub") ?? DEFAULT_HUB;
  const onHub = (model: string) => hubFiles(hub, model, browserStore, progress);
  const other = tokenizer.value.trim() ? onHub(tokenizer.value.trim()) : undefined;
  const [chosen] = file.files ?? [];
  if (chosen) return openGgufModel(chosen.name, chosen, undefined, other);
  if (folder.files?.length) return openModel(pickedFiles([...folder.files]), undefined, other);
  const model = name.value.trim();
  if (!isRemoteGguf(model)) return openModel(onHub(model), undefined, other);
  return openGgufModel(
    model,
    await fetchGguf(hub, model, browserStore, progress),
    undefined,
    other,
  );
}

async function respond(): Promise<string> {
  progress("Opening the model");
  loaded.model ??= await open();
  const { model } = loaded;
  const tokens = encodePrompt(model, prompt.value);
  try {
    if (!loaded.decoder) {
      const { device, adapter } = await requestDevice({
        defaultLimits: query.has("default-limits"),
      });
      loaded.device = device;
      loaded.decoder = await loadDecoder(await createContext(device, { adapter }), model, progress);
    }
    progress("Answering");
    const controller = new AbortController();
    stop.onclick = () => controller.abort();
    stop.disabled = false;
    const write = (piece: string) => output.append(piece);
    return await answer(model, loaded.decoder, tokens, { write, signal: controller.signal });
  } catch (cause) {
    // The device may be lost, or hold half a model.
    unload();
    throw cause;
  }
}

function setBusy(busy: boolean): void {
  for (const control of [ask, ...inputs]) control.disabled = busy;
  stop.disabled = true;
  bar.hidden = !busy;
}

name.value = query.get("model") ?? DEFAULT_MODEL;
tokenizer.oninput = unload;
for (const source of [name, folder, file]) {
  source.oninput = () => {
    for (const other of [name, folder, file]) if (other !== source) other.value = "";
    name.required = !source.files?.length;
    unload();
  };
}
document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  output.textContent = error.textContent = "";
  setBusy(true);
  try {
    status.textContent = await respond();
  } catch (cause) {
    status.textContent = "";
    error.textContent = `Error: ${messageOf(cause)}`;
  }
  setBusy(false);
};
