// A hub on this machine, with one model. Like the real one, it redirects to its weights.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import type { FileMap } from "./tiny_model.ts";

export const MODEL = "test/tiny";

export type Fault = (response: ServerResponse, content: Buffer) => void;

export const breakOff: Fault = (response, content) => {
  response.writeHead(200, { "content-length": content.length });
  response.write(content.subarray(0, content.length >> 1), () => response.destroy());
};

/** `faults` replace the answers for some files, until they are deleted. */
export async function mockHub(files: FileMap, faults: Record<string, Fault> = {}) {
  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    response.setHeader("access-control-allow-origin", "*");
    const name = url.replace(`/${MODEL}/resolve/main/`, "").replace("/storage/", "");
    if (!(name in files)) response.writeHead(404).end();
    else if (/\.(safetensors|gguf)$/.test(name) && !url.startsWith("/storage/")) {
      response.writeHead(302, { location: `/storage/${name}` }).end();
    } else if (name in faults) faults[name](response, Buffer.from(files[name]));
    else response.end(files[name]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, requests, faults, close };
}
