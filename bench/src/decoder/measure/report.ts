// The decoder's results, as Markdown.
import { markdownTable } from "markdown-table";
import { adapterOf, figure } from "../../report/cells.ts";
import type { Results } from "../../results.ts";
import type { Target } from "../../suite.ts";
import {
  type Findings,
  type ModeName,
  modeNames,
  type PeerFindings,
  type Profile,
  type Settings,
} from "./settings.ts";

export interface DecoderResults
  extends Pick<Results, "command" | "date" | "host" | "gpu" | "browsers"> {
  settings: Settings;
  engines: Record<string, Findings | { failures: string[] }>;
  onnxruntime?: PeerFindings | { failures: string[] };
}

/** The speeds are for llama1b in 4 bits on an H100, and the tokens' for Node. */
const FLOORS = { pipelines: 16, firstTokenSeconds: 1.5, overOnnxRuntime: 1.5 };
const DECODING: Target = { floor: 550, aim: 850 };
const LONG_PROMPT: Target = { floor: 60_000, aim: 90_000 };
const LONG_PROMPT_TOKENS = 4000;

const inNode = ({ floor, aim }: Target) => `${floor} in Node, aim ${aim}`;

type Row = [title: string, cell: (findings: Findings) => string, floor?: string];

/** One call in a thousand tokens must not show as none. */
const calls = (value: number) => (Number.isInteger(value) ? `${value}` : figure(value));

function startRows({ lazy, prompt, longPrompt }: Settings, hasSpeedFloors: boolean): Row[] {
  const ready: Row = ["Until every shader is ready, s", ({ start }) => figure(start.readySeconds)];
  return [
    ["wgemm's pipelines", ({ start }) => `${start.pipelines}`, `at most ${FLOORS.pipelines}`],
    ["Until the prompt can start, s", ({ start }) => figure(start.createdSeconds)],
    [
      "Until the first token, s",
      ({ start }) => figure(start.firstTokenSeconds),
      hasSpeedFloors ? `at most ${FLOORS.firstTokenSeconds}` : "",
    ],
    ...(lazy ? [ready] : []),
    [`Prompt of ${prompt}, tokens/s`, (findings) => figure(findings.promptTokensPerSecond)],
    [
      `**Prompt of ${longPrompt}**, tokens/s`,
      (findings) => `**${figure(findings.longPromptTokensPerSecond)}**`,
      hasSpeedFloors && longPrompt === LONG_PROMPT_TOKENS ? inNode(LONG_PROMPT) : "",
    ],
    ["Dispatches for a token", ({ dispatches }) => `${dispatches}`],
  ];
}

function modeRows(name: ModeName, hasSpeedFloors: boolean): Row[] {
  const isBaseline = name === "rebind";
  return [
    [
      `**\`${name}\`**, tokens/s`,
      ({ modes }) => `**${figure(modes[name].tokensPerSecond)}**`,
      hasSpeedFloors && !isBaseline ? inNode(DECODING) : "",
    ],
    [
      "Binds, buffers, bind groups",
      ({ modes: { [name]: mode } }) =>
        [mode.binds, mode.buffers, mode.bindGroups].map(calls).join(", "),
      isBaseline ? "" : "0, 0, 0",
    ],
    ["Bind or resize, ms", ({ modes }) => (1000 * modes[name].sizingSeconds).toFixed(3)],
    ["Encode and submit, ms", ({ modes }) => (1000 * modes[name].encodingSeconds).toFixed(3)],
  ];
}

function checkRows(findings: Findings | undefined): Row[] {
  return (findings?.checks ?? []).map(({ name, tolerance }, index) => [
    `Error, ${name}`,
    // JSON turns NaN into null.
    ({ checks }) => checks[index]?.error?.toExponential(1) ?? "not finite",
    `at most ${tolerance.toExponential(1)}`,
  ]);
}

function describeProfiles(engine: string, { token, chunk }: NonNullable<Findings["profiles"]>) {
  const cells = (part?: Profile[string]) => [
    part ? figure(1e6 * part.seconds) : "",
    part?.kernel ?? "",
  ];
  return markdownTable(
    [
      [
        `On the GPU in ${engine}`,
        "A token, µs",
        "Kernel",
        "A chunk of the long prompt, µs",
        "Kernel",
      ],
      ...Object.keys(token).map((name) => [name, ...cells(token[name]), ...cells(chunk[name])]),
    ],
    { alignDelimiters: false },
  );
}

/** Like is held against like: both read each token before they start on the next. */
function describePeer(
  { engines: { node }, onnxruntime: peer }: DecoderResults,
  hasSpeedFloors: boolean,
): string[] {
  if (!peer) return [];
  const failures = peer.failures.map((failure) => `Failed: onnxruntime: ${failure}`);
  if (!("about" in peer)) return failures;
  const rows = [
    [
      "Decoding, tokens/s",
      failures.length > 0 ? "failed" : `**${figure(peer.tokensPerSecond)}**`,
      "",
    ],
    ...peer.checks.map(({ name, error, tolerance }) => [
      `Error ${name}`,
      error?.toExponential(1) ?? "not finite",
      `at most ${tolerance.toExponential(1)}`,
    ]),
  ];
  if (node && "about" in node && failures.length === 0) {
    const ratio = node.modes.length.tokensPerSecond / peer.tokensPerSecond;
    const floor = hasSpeedFloors ? `${FLOORS.overOnnxRuntime}` : "";
    rows.push(["wgemm's `length` in Node, over that", `**${ratio.toFixed(2)}**`, floor]);
  }
  return [markdownTable([["", peer.about.version, "Floor"], ...rows]), ...failures];
}

function describeSettings(settings: Settings): string {
  const { config, format, prompt, tokens, context, maxShaders, lazy, plainStart } = settings;
  const start = plainStart
    ? "a plain start"
    : `\`typicalSizes\`, \`maxShaders: ${maxShaders}\`${lazy ? " and `lazy`" : ""}`;
  return (
    `${config} with random ${format} weights: a prompt of ${prompt} tokens, ${tokens} new ones, ` +
    `and a cache of ${context}. Compiled with ${start}. Start-up has cold shader caches, and ` +
    "leaves out making and uploading the weights. The host's costs are for each token."
  );
}

export function describeDecoder(results: DecoderResults): string {
  const { command, date, host, gpu, settings } = results;
  const all = Object.values(results.engines);
  const hasSpeedFloors = !!gpu && settings.config === "llama1b" && settings.format === "q4";
  const rows: Row[] = [
    ["Adapter", ({ about }) => adapterOf(about)],
    ["Tokens in a chunk of the prompt", ({ chunk }) => `${chunk}`],
    ...startRows(settings, hasSpeedFloors),
    ...modeNames.flatMap((name) => modeRows(name, hasSpeedFloors)),
    ...checkRows(all.find((findings) => "about" in findings)),
  ];
  const table = markdownTable([
    ["", ...Object.keys(results.engines), "Floor"],
    ...rows.map(([title, cell, floor = ""]) => [
      title,
      ...all.map((findings) => ("about" in findings ? cell(findings) : "failed")),
      floor,
    ]),
  ]);
  return [
    `\`${command}\` on ${date}. Host: ${host}${gpu ? `, ${gpu}` : ""}.`,
    describeSettings(settings),
    ...(all.length > 0 ? [table] : []),
    ...describePeer(results, hasSpeedFloors),
    ...Object.entries(results.engines).flatMap(([engine, findings]) =>
      "profiles" in findings && findings.profiles
        ? [describeProfiles(engine, findings.profiles)]
        : [],
    ),
    ...Object.entries(results.engines).flatMap(([engine, { failures }]) =>
      failures.map((failure) => `Failed: ${engine}: ${failure}`),
    ),
  ].join("\n\n");
}
