// Causal softmax, from f32 to f16. A workgroup takes one row. x: a head; y: a token.
@group(0) @binding(0) var<storage> progress: Progress;
@group(0) @binding(1) var<storage> scores: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> shares: array<u32>;

fn isSeen(pair: u32, last: u32) -> vec2<bool> {
  return vec2u(2u * pair, 2u * pair + 1u) <= vec2u(last);
}

fn weightsOf(row: u32, pair: u32, last: u32, top: f32) -> vec2f {
  return select(vec2f(0), exp(scores[row + pair] - top), isSeen(pair, last));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = (group.y * HEADS + group.x) * (CONTEXT / 2u);
  let last = progress.position + group.y;

  var top = LOWEST;
  for (var pair = lane; 2u * pair <= last; pair += LANES) {
    let two = select(vec2f(LOWEST), scores[row + pair], isSeen(pair, last));
    top = max(top, max(two.x, two.y));
  }
  top = workgroupMax(lane, top);

  var sum = 0.0;
  for (var pair = lane; 2u * pair <= last; pair += LANES) {
    sum += dot(weightsOf(row, pair, last, top), vec2f(1));
  }
  sum = workgroupSum(lane, sum);

  // The next product reads every row to the same length, so later tokens get zeros.
  for (var pair = lane; 2u * pair < progress.length; pair += LANES) {
    shares[row + pair] = pack2x16float(weightsOf(row, pair, last, top) / sum);
  }
}
