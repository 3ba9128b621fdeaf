// Looks up the tokens that one shard of an f16 table holds. x: a pair of columns; y: a token.
@group(0) @binding(0) var<storage> progress: Progress;
@group(0) @binding(1) var<storage> tokens: array<u32>;
@group(0) @binding(2) var<storage> firstToken: u32;
@group(0) @binding(3) var<storage, read_write> stream: array<vec2f>;
@group(0) @binding(4) var<storage> table: array<u32>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pairs = WIDTH / 2u;
  // A token of an earlier shard wraps around, and so is past the end too.
  let row = tokens[progress.position + id.y] - firstToken;
  if (id.x >= pairs || row >= arrayLength(&table) / pairs) { return; }
  stream[id.y * pairs + id.x] = unpack2x16float(table[row * pairs + id.x]);
}
