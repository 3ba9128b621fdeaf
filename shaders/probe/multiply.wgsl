// Multiply-adds on registers, and nothing else.

@group(0) @binding(0) var<storage, read_write> data: f32;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  // Nothing here is known to the compiler, so it can fold none of it.
  let factor = vec4f(data + 0.75);
  var sums: array<vec4f, CHAINS>;
  // @unroll
  for (var i = 0u; i < CHAINS; i++) {
    sums[i] = vec4f(vec4u(0u, 1u, 2u, 3u) + 4u * i + thread);
  }
  for (var round = 0u; round < ROUNDS; round++) {
    // @unroll
    for (var i = 0u; i < CHAINS; i++) {
      sums[i] = fma(sums[i], factor, factor);
    }
  }
  var total = vec4f();
  // @unroll
  for (var i = 0u; i < CHAINS; i++) {
    total += sums[i];
  }
  // Never true, but the sums must be computed to know that.
  if (any(total < vec4f())) {
    data = 1.0;
  }
}
