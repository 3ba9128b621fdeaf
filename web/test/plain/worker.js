import * as wgemm from "./node_modules/wgemm/dist/wgemm.js";

const tasks = {
  async square(values) {
    const { device, adapter } = await wgemm.requestDevice();
    const context = await wgemm.createContext(device, { adapter });
    const a = { data: new Float32Array(values), shape: [2, 2] };
    return [...(await context.matmul(a, a)).data];
  },
  async save(tables) {
    await Promise.all(tables.map(wgemm.saveTuning));
  },
};

self.onmessage = async ({ data: [task, argument] }) => {
  postMessage(await tasks[task](argument).catch(String));
};
