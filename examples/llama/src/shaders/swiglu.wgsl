// SwiGLU: silu(gate) * up. A row of `gateUp` is WIDTH gates, and then as many values that they gate.
override WIDTH: u32;

@group(0) @binding(0) var<storage> gateUp: array<f32>;
@group(0) @binding(1) var<storage, read_write> gated: array<f32>;

const THREADS = 256u;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) token: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = token.x * 2 * WIDTH;
  for (var i = thread; i < WIDTH; i += THREADS) {
    let gate = gateUp[row + i];
    // WGSL leaves the result of an overflow open, so the exponent is bounded.
    let silu = gate / (1 + exp(min(-gate, 80)));
    gated[token.x * WIDTH + i] = silu * gateUp[row + WIDTH + i];
  }
}
