// Measures the f32 peak, by multiply-adds on registers and nothing else.

@group(0) @binding(0) var<storage, read_write> data: f32;
@group(0) @binding(1) var<uniform> rounds: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  // Nothing here is known to the compiler, so it can fold none of it.
  let factor = vec4f(data + 0.75);
  var sums: array<vec4f, VECTORS>;
  // @unroll
  for (var i = 0u; i < VECTORS; i++) {
    sums[i] = vec4f(vec4u(0u, 1u, 2u, 3u) + 4u * i + thread);
  }
  let count = rounds;
  for (var round = 0u; round < count; round++) {
    // @unroll
    for (var i = 0u; i < VECTORS * REPEATS; i++) {
      sums[i % VECTORS] = fma(sums[i % VECTORS], factor, factor);
    }
  }
  var total = vec4f();
  // @unroll
  for (var i = 0u; i < VECTORS; i++) {
    total += sums[i];
  }
  // This is never true, but it keeps the compiler from removing the multiplies as dead code.
  if (any(total < vec4f())) {
    data = 1.0;
  }
}
