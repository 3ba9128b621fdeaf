/** Counts the buffers and bind groups that a device makes. A spy would keep them all alive. */
export function countCreations(device: GPUDevice): (body: () => unknown) => Promise<number[]> {
  const counts = [0, 0];
  for (const [index, name] of (["createBuffer", "createBindGroup"] as const).entries()) {
    const create = device[name].bind(device) as (descriptor: unknown) => never;
    device[name] = (descriptor: unknown) => {
      counts[index]++;
      return create(descriptor);
    };
  }
  return async (body) => {
    const before = [...counts];
    await body();
    return counts.map((count, index) => count - before[index]);
  };
}
