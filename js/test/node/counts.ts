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

/** Returns a function that gives the innermost scope for memory an error. */
export function plantMemoryErrors(device: GPUDevice): () => void {
  const [push, pop] = [device.pushErrorScope.bind(device), device.popErrorScope.bind(device)];
  const scopes: { filter: GPUErrorFilter; error?: GPUError }[] = [];
  device.pushErrorScope = (filter) => {
    scopes.push({ filter });
    return push(filter);
  };
  device.popErrorScope = () => {
    const planted = scopes.pop()?.error;
    return pop().then((error) => planted ?? error);
  };
  return () => {
    const scope = scopes.findLast(({ filter }) => filter === "out-of-memory");
    if (scope) scope.error = { message: "the heap is full" };
  };
}

/**
 * Fails the next allocation that `isChosen`, as WebGPU would: the buffer is invalid, and the
 * innermost scope for memory gets an error.
 */
export function failAllocation(
  device: GPUDevice,
  isChosen: (descriptor: GPUBufferDescriptor) => boolean,
): void {
  const create = device.createBuffer.bind(device);
  const report = plantMemoryErrors(device);
  device.createBuffer = (descriptor) => {
    if (!isChosen(descriptor)) return create(descriptor);
    device.createBuffer = create;
    report();
    // No buffer can be mapped both ways.
    device.pushErrorScope("validation");
    const invalid = create({ ...descriptor, usage: descriptor.usage | 3 });
    device.popErrorScope();
    return invalid;
  };
}
