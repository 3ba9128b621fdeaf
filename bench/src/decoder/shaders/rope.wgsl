// Rotates queries and keys by their position, and appends keys and values to the cache.
// x: a pair of columns in a head's first half, with its partner in the second; y: a token.
@group(0) @binding(0) var<storage> progress: Progress;
@group(0) @binding(1) var<storage> qkv: array<u32>;
// Two cosines, and then their sines.
@group(0) @binding(2) var<storage> rotations: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> queries: array<u32>;
@group(0) @binding(4) var<storage, read_write> keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pairs = HEAD_SIZE / 2u;
  let half = pairs / 2u;
  let allHeads = HEADS + 2u * KV_HEADS;
  let head = id.x / half;
  let pair = id.x % half;
  if (head >= allHeads) { return; }

  let position = progress.position + id.y;
  let isValue = head >= HEADS + KV_HEADS;
  let rotation = select(rotations[position * half + pair], vec4f(1, 1, 0, 0), isValue);
  let source = (id.y * allHeads + head) * pairs + pair;
  let first = unpack2x16float(qkv[source]);
  let second = unpack2x16float(qkv[source + half]);
  let low = pack2x16float(first * rotation.xy - second * rotation.zw);
  let high = pack2x16float(second * rotation.xy + first * rotation.zw);

  if (head < HEADS) {
    let at = (id.y * HEADS + head) * pairs + pair;
    queries[at] = low;
    queries[at + half] = high;
    return;
  }
  let at = ((head - HEADS) % KV_HEADS * CONTEXT + position) * pairs + pair;
  if (isValue) {
    values[at] = low;
    values[at + half] = high;
  } else {
    keys[at] = low;
    keys[at + half] = high;
  }
}
