// The process of one JavaScript engine. Usage: node worker.js ENGINE
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { type Engine, messageOf, type Reply, type Request } from "./engine.ts";
import { type Peer, PeerEngine } from "./engines/peer.ts";
import { type SetUp, WgemmEngine } from "./engines/wgemm.ts";

/** Imported late, so that one that is not installed is only absent. */
const peers: Record<string, () => Promise<Peer>> = {
  onnxruntime: async () => (await import("./engines/onnxruntime.ts")).open(),
  tfjs: async () => (await import("./engines/tfjs.ts")).open(),
  jax: async () => (await import("./engines/jax.ts")).open(),
};

const name = process.argv[2] ?? "";
const engine: Engine = peers[name] ? new PeerEngine(peers[name]) : new WgemmEngine(name as SetUp);

function answer(request: Request): Promise<unknown> {
  if (request.verb === "open") return engine.open();
  if (request.verb === "prepare") return engine.prepare(request.case);
  return engine.time(request.case, request.seconds);
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply: Reply = await answer(JSON.parse(line)).then(
    (value) => ({ value }),
    (error) => ({ error: messageOf(error) }),
  );
  writeSync(3, `${JSON.stringify(reply)}\n`);
}
process.exit();
