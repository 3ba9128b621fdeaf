// RMSNorm, from f32 to f16. A workgroup takes one token.
@group(0) @binding(0) var<storage> stream: array<vec4f>;
@group(0) @binding(1) var<storage> gain: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> normed: array<vec2u>;

override EPSILON: f32;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let quads = WIDTH / 4u;
  let row = group.x * quads;
  var squares = 0.0;
  for (var i = lane; i < quads; i += LANES) { squares += dot(stream[row + i], stream[row + i]); }
  let scale = inverseSqrt(workgroupSum(lane, squares) / f32(WIDTH) + EPSILON);
  for (var i = lane; i < quads; i += LANES) {
    let four = stream[row + i] * scale * gain[i];
    normed[row + i] = vec2u(pack2x16float(four.xy), pack2x16float(four.zw));
  }
}
