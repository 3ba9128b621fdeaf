// RMSNorm, from f32 to f16. A workgroup takes one token.
@group(0) @binding(0) var<storage> stream: array<vec4f>;
@group(0) @binding(1) var<storage> gain: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> normed: array<vec2u>;

const QUADS = WIDTH / 4u;
const TURNS = (QUADS + LANES - 1u) / LANES;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = group.x * QUADS;
  // All is loaded before the barriers, so that a token waits for memory only once.
  var gained: array<vec4f, TURNS>;
  var squares = 0.0;
  for (var turn = 0u; turn < TURNS; turn++) {
    let i = turn * LANES + lane;
    let four = select(vec4f(0), stream[row + min(i, QUADS - 1u)], i < QUADS);
    gained[turn] = four * gain[min(i, QUADS - 1u)];
    squares += dot(four, four);
  }
  let scale = inverseSqrt(workgroupSum(lane, squares) / f32(WIDTH) + EPSILON);
  for (var turn = 0u; turn < TURNS; turn++) {
    let i = turn * LANES + lane;
    let four = gained[turn] * scale;
    if (i < QUADS) { normed[row + i] = vec2u(pack2x16float(four.xy), pack2x16float(four.zw)); }
  }
}
