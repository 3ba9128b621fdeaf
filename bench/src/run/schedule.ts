// Rounds of a few cases: all engines prepare side by side, and then take turns on the GPU.
import { type Engine, messageOf } from "../engine.ts";
import type { About, Outcome } from "../results.ts";
import type { Case } from "../suite.ts";

/** One process's worth of an engine. */
export interface Lane extends Engine {
  /** False once its process has died, and with it all that it had prepared. */
  readonly isOpen: boolean;
  close(): Promise<void>;
}

export interface Entrant {
  name: string;
  lanes: [Lane, ...Lane[]];
  /** A run is worth little without it, so it is prepared in full even when time is short. */
  isEssential: boolean;
  /** It needs a quiet GPU as it opens, so it does that before the others start. */
  opensAlone: boolean;
  /** It measures the memory's bandwidth before the first turn. */
  probesBandwidth: boolean;
  takes(item: Case): boolean;
}

export interface Observer {
  opened(engine: string, about: About | { absent: string }): void;
  prepared(engine: string, cases: number): void;
  probed(engine: string, bandwidth: number | { failed: string }): void;
  finished(engine: string, item: Case, outcome: Outcome): void;
}

export interface Pace {
  /** How many cases a round has. The peers keep them all in the GPU's memory. */
  round: number;
  /** Of timing, for each engine and case. */
  seconds: number;
  secondsLeft(): number;
}

/** For each case, the lane that holds it or why it could not be prepared. */
type Preparation = Map<Case, Lane | { failed: string }>;

async function open({ name, lanes }: Entrant, observer: Observer): Promise<Lane[]> {
  const attempts = await Promise.allSettled(lanes.map((lane) => lane.open()));
  const success = attempts.find((attempt) => attempt.status === "fulfilled");
  const failure = attempts.find((attempt) => attempt.status === "rejected");
  observer.opened(name, success?.value ?? { absent: messageOf(failure?.reason) });
  return lanes.filter((_, index) => attempts[index]?.status === "fulfilled");
}

async function prepare(lanes: Lane[], cases: Case[], mayGoOn: () => boolean) {
  const preparation: Preparation = new Map();
  const queue = [...cases];
  const work = async (lane: Lane) => {
    const held: Case[] = [];
    while (queue.length > 0 && mayGoOn()) {
      const item = queue.shift() as Case;
      try {
        await lane.prepare(item);
        preparation.set(item, lane);
        held.push(item);
      } catch (error) {
        preparation.set(item, { failed: messageOf(error) });
        if (!lane.isOpen) queue.push(...held.splice(0));
      }
    }
  };
  await Promise.all(lanes.map(work));
  return preparation;
}

async function takeTurn(lane: Lane, item: Case, pace: Pace): Promise<Outcome> {
  if (pace.secondsLeft() <= 0) return { failed: "the run's time was up" };
  return lane.time(item, pace.seconds).catch((error) => ({ failed: messageOf(error) }));
}

async function probeBandwidth(name: string, [lane]: Lane[], observer: Observer): Promise<void> {
  if (!lane?.bandwidth) return;
  observer.probed(name, await lane.bandwidth().catch((error) => ({ failed: messageOf(error) })));
}

export async function runAll(entrants: Entrant[], cases: Case[], pace: Pace, observer: Observer) {
  const early = new Map<Entrant, Lane[]>();
  for (const entrant of entrants.filter(({ opensAlone }) => opensAlone)) {
    early.set(entrant, await open(entrant, observer));
  }
  const opening = entrants.map((entrant) => ({
    ...entrant,
    opened: early.get(entrant) ?? open(entrant, observer),
  }));
  try {
    for (let first = 0; first < cases.length; first += pace.round) {
      const round = cases.slice(first, first + pace.round);
      // Under a time limit, slow preparation must not cost the engines that are ready their turns.
      const reserve = Number.isFinite(pace.secondsLeft()) ? 0.6 * pace.secondsLeft() : 0;
      const ready = await Promise.all(
        opening.map(async ({ name, opened, isEssential, takes }) => {
          const lanes = await opened;
          const taken = lanes.length > 0 ? round.filter(takes) : [];
          const mayGoOn = () => pace.secondsLeft() > (isEssential ? 0 : reserve);
          const preparation = await prepare(lanes, taken, mayGoOn);
          if (taken.length > 0) observer.prepared(name, preparation.size);
          return { name, lanes, taken, preparation };
        }),
      );
      for (const { name, opened, probesBandwidth } of opening) {
        if (first === 0 && probesBandwidth) await probeBandwidth(name, await opened, observer);
      }
      const turns = ready.flatMap(({ name, lanes, taken, preparation }) =>
        taken.map((item) => ({ name, item, held: preparation.get(item), spare: lanes[0] as Lane })),
      );
      const unpreparedLast = turns.toSorted((left, right) => +!left.held - +!right.held);
      for (const { name, item, spare, held = spare } of unpreparedLast) {
        observer.finished(name, item, "failed" in held ? held : await takeTurn(held, item, pace));
      }
    }
  } finally {
    await Promise.all(entrants.flatMap(({ lanes }) => lanes.map((lane) => lane.close())));
  }
}
