// Looks up the tokens that one shard of a 4-bit table holds. x: a pair of columns; y: a token.
@group(0) @binding(0) var<storage> progress: Progress;
@group(0) @binding(1) var<storage> tokens: array<u32>;
@group(0) @binding(2) var<storage> firstToken: u32;
@group(0) @binding(3) var<storage, read_write> stream: array<vec2f>;
@group(0) @binding(4) var<storage> codes: array<u32>;
@group(0) @binding(5) var<storage> scales: array<u32>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pairs = WIDTH / 2u;
  // A token of an earlier shard wraps around, and so is past the end too.
  let row = tokens[progress.position + id.y] - firstToken;
  if (id.x >= pairs || row >= arrayLength(&codes) / (pairs / 4u)) { return; }
  let pair = row * pairs + id.x;
  let byte = codes[pair / 4u] >> (pair % 4u * 8u);
  let block = pair / (BLOCK / 2u);
  let scale = unpack2x16float(scales[block / 2u])[block % 2u];
  stream[id.y * pairs + id.x] = (vec2f(vec2u(byte, byte >> 4u) & vec2u(15u)) - 8.0) * scale;
}
