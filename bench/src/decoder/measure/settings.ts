// What a run is asked for, and what it finds. Both cross to a process or a page as JSON.
import type { About } from "../../results.ts";
import type { Choices, configs } from "../model.ts";
import type { StartOptions } from "../products.ts";

export interface Settings extends Choices, StartOptions {
  config: keyof typeof configs;
  /** Tokens in the prompt. */
  prompt: number;
  /** Tokens in a prompt that is only timed and checked. */
  longPrompt: number;
  /** Tokens that each mode decodes after the prompt's own. */
  tokens: number;
  profile: boolean;
}

export const STEPS_TOGETHER = 8;
export const modeNames = ["rebind", "resize", "length", "length-ahead", "length-batched"] as const;
export type ModeName = (typeof modeNames)[number];

/** For each token. */
export interface HostCosts {
  binds: number;
  buffers: number;
  bindGroups: number;
  /** In `bind` or `resize`. */
  sizingSeconds: number;
  /** In encoding and `submit`. */
  encodingSeconds: number;
}

export interface Check {
  name: string;
  /** The largest difference of a logit, over the standard deviation of the logits. */
  error: number;
  tolerance: number;
}

/** By the name of a kind of command. */
export type Profile = Record<string, { seconds: number; kernel?: string }>;

interface Common {
  about: About;
  /** Some logits after the prompt's first few tokens, and after all of them. */
  samples: number[][];
  checks: Check[];
  failures: string[];
}

/** Of another library's decoder, in the mode `length`. */
export interface PeerFindings extends Common {
  tokensPerSecond: number;
}

export interface Findings extends Common {
  /** Less than was asked for, if the device's limits need that. */
  chunk: number;
  start: {
    /** wgemm's, with those that a lazy start compiles later. */
    pipelines: number;
    /** Each from before `createContext`. */
    createdSeconds: number;
    firstTokenSeconds: number;
    readySeconds: number;
  };
  promptTokensPerSecond: number;
  longPromptTokensPerSecond: number;
  /** Of a token in the mode `length`. */
  dispatches: number;
  profiles?: Record<"token" | "chunk", Profile>;
  modes: Record<ModeName, HostCosts & { tokensPerSecond: number }>;
}
