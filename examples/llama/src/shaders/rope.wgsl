// Rotates each token's queries and keys by its position, and appends its keys and values to the
// cache. A row of `qkv` is the query heads, the key heads and the value heads.
override HEADS: u32;
override KV_HEADS: u32;
override HEAD_SIZE: u32;
override CAPACITY: u32;
// Whether a pair is two neighbours, or else the same element of a head's first and second half.
override NEIGHBOURS: bool;

// The tokens in the cache, these included. Attention reads the same buffer.
@group(0) @binding(0) var<storage> cacheLength: u32;
// Cosines and sines, as [CAPACITY, HEAD_SIZE / 2].
@group(0) @binding(1) var<storage> rotations: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> qkv: array<f32>;
// Both are [KV_HEADS, CAPACITY, HEAD_SIZE].
@group(0) @binding(3) var<storage, read_write> keys: array<f32>;
@group(0) @binding(4) var<storage, read_write> values: array<f32>;

const THREADS = 256u;

@compute @workgroup_size(THREADS)
fn main(
  @builtin(workgroup_id) token: vec3u,
  @builtin(num_workgroups) tokens: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let position = cacheLength - tokens.x + token.x;
  let row = token.x * (HEADS + 2 * KV_HEADS) * HEAD_SIZE;
  let half = HEAD_SIZE / 2;
  let apart = select(half, 1, NEIGHBOURS);
  for (var pair = thread; pair < (HEADS + KV_HEADS) * half; pair += THREADS) {
    let head = pair / half;
    let i = (pair % half) * select(1u, 2u, NEIGHBOURS);
    let at = row + head * HEAD_SIZE + i;
    let turn = rotations[position * half + pair % half];
    let first = qkv[at] * turn.x - qkv[at + apart] * turn.y;
    let second = qkv[at + apart] * turn.x + qkv[at] * turn.y;
    if head < HEADS {
      qkv[at] = first;
      qkv[at + apart] = second;
    } else {
      let slot = ((head - HEADS) * CAPACITY + position) * HEAD_SIZE + i;
      let value = at + KV_HEADS * HEAD_SIZE;
      keys[slot] = first;
      keys[slot + apart] = second;
      values[slot] = qkv[value];
      values[slot + apart] = qkv[value + apart];
    }
  }
}
