// Child processes, and engines that answer through their pipes.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Connection } from "./worker.ts";

export type Log = (line: string) => void;

/** With pipes as its file descriptors 0 to 4. All that it prints goes to `log`. */
export function startProcess([program, ...args]: readonly [string, ...string[]], log: Log) {
  const env = { ...process.env, ORT_DISABLE_TELEMETRY: "1" };
  const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"] });
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", log);
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", (status, signal) => resolve(`its process ended with ${signal ?? status}`));
  });
  const kill = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  return { child, ended, kill };
}

/** Requests are lines of its standard input, and replies lines of its file descriptor 3. */
export function startWorker(command: readonly [string, ...string[]], log: Log): Connection {
  const { child, ended, kill } = startProcess(command, log);
  // A write to a process that has died fails, and `ended` tells of that.
  child.stdin.on("error", () => {});
  const replies = createInterface({ input: child.stdio[3] as Readable });
  return {
    ask(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      return new Promise((resolve) => replies.once("line", (line) => resolve(JSON.parse(line))));
    },
    ended,
    kill,
  };
}
