// silu(gate) * up, in f16. x: 8 columns; y: a token.
@group(0) @binding(0) var<storage> gateUp: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> gated: array<vec4u>;

fn swiglu(gates: u32, ups: u32) -> u32 {
  let gate = unpack2x16float(gates);
  // WGSL leaves the result of an overflow open.
  let silu = gate / (1.0 + exp(min(-gate, vec2f(80))));
  return pack2x16float(silu * unpack2x16float(ups));
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let octets = HIDDEN / 8u;
  if (id.x >= octets) { return; }
  let gate = gateUp[2u * id.y * octets + id.x];
  let up = gateUp[(2u * id.y + 1u) * octets + id.x];
  gated[id.y * octets + id.x] =
    vec4u(swiglu(gate.x, up.x), swiglu(gate.y, up.y), swiglu(gate.z, up.z), swiglu(gate.w, up.w));
}
