// The page. Its address may have ?model=, ?hub= and ?default-limits, as on the command line.
import { createContext, requestDevice } from "wgemm";
import type { Decoder } from "../decoder.ts";
import { messageOf, type Progress } from "../files.ts";
import { DEFAULT_HUB, DEFAULT_MODEL, hubFiles } from "../hub.ts";
import { answer, encodePrompt, loadDecoder, type Model, openModel } from "../llama.ts";
import { browserStore, pickedFiles } from "./storage.ts";

const element = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const [name, folder] = ["model", "folder"].map(element<HTMLInputElement>);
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

async function respond(): Promise<string> {
  progress("Opening the model");
  const picked = [...(folder.files ?? [])];
  loaded.model ??= await openModel(
    picked.length > 0
      ? pickedFiles(picked)
      : hubFiles(query.get("hub") ?? DEFAULT_HUB, name.value.trim(), browserStore, progress),
  );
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
  ask.disabled = name.disabled = folder.disabled = busy;
  stop.disabled = true;
  bar.hidden = !busy;
}

name.value = query.get("model") ?? DEFAULT_MODEL;
name.oninput = () => {
  folder.value = "";
  unload();
};
folder.onchange = () => {
  name.required = !folder.files?.length;
  name.value = "";
  unload();
};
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
