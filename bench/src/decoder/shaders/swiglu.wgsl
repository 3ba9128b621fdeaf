// silu(gate) * up, from f32 to f16. x: a pair of columns; y: a token.
@group(0) @binding(0) var<storage> gateUp: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> gated: array<u32>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pairs = HIDDEN / 2u;
  if (id.x >= pairs) { return; }
  let gate = gateUp[2u * id.y * pairs + id.x];
  let up = gateUp[(2u * id.y + 1u) * pairs + id.x];
  // WGSL leaves the result of an overflow open.
  let silu = gate / (1.0 + exp(min(-gate, vec2f(80))));
  gated[id.y * pairs + id.x] = pack2x16float(silu * up);
}
