import type { AddressInfo } from "node:net";
import { preview } from "vite";

/** Serves a folder's files as they are, below `base`, to this machine alone. */
export async function serve(folder: string, base = "/") {
  const server = await preview({
    configFile: false,
    appType: "mpa",
    base,
    build: { outDir: folder },
    preview: { host: "127.0.0.1", port: 0 },
  });
  const { port } = server.httpServer.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}${base}`, close: () => server.close() };
}
