// The softmax of each row, in place. A team of threads takes a row, in units of 8 scores.
@group(0) @binding(0) var<storage, read_write> scores: array<vec4u>;

override IS_F16: bool;
override IS_CAUSAL: bool;
override ROWS: u32;
override QUERIES: u32;
override KEYS: u32;
// A power of two, up to LANES.
override TEAM: u32;

const LANES = 256u;
const LOWEST = -1e30;

// The largest score so far, and the sum of the weights under it.
var<workgroup> partials: array<vec2f, LANES>;

fn widen(two: vec2u) -> vec4f {
  return vec4f(unpack2x16float(two.x), unpack2x16float(two.y));
}

fn narrow(four: vec4f) -> vec2u {
  return vec2u(pack2x16float(four.xy), pack2x16float(four.zw));
}

// Only the first `seen` of the 8 count.
fn load(unit: u32, seen: u32) -> mat2x4f {
  var eight: mat2x4f;
  if (IS_F16) {
    let words = scores[unit];
    eight = mat2x4f(widen(words.xy), widen(words.zw));
  } else {
    eight = mat2x4f(bitcast<vec4f>(scores[2u * unit]), bitcast<vec4f>(scores[2u * unit + 1u]));
  }
  return mat2x4f(
    select(vec4f(LOWEST), eight[0], vec4u(0, 1, 2, 3) < vec4u(seen)),
    select(vec4f(LOWEST), eight[1], vec4u(4, 5, 6, 7) < vec4u(seen)),
  );
}

fn store(unit: u32, eight: mat2x4f) {
  if (IS_F16) {
    scores[unit] = vec4u(narrow(eight[0]), narrow(eight[1]));
  } else {
    scores[2u * unit] = bitcast<vec4u>(eight[0]);
    scores[2u * unit + 1u] = bitcast<vec4u>(eight[1]);
  }
}

fn merge(a: vec2f, b: vec2f) -> vec2f {
  let top = max(a.x, b.x);
  return vec2f(top, a.y * exp(a.x - top) + b.y * exp(b.x - top));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let row = group.x * (LANES / TEAM) + lane / TEAM;
  let member = lane % TEAM;
  let units = (KEYS + 7u) / 8u;
  let last = select(KEYS - 1u, row % QUERIES + KEYS - QUERIES, IS_CAUSAL);
  let seen = select(0u, last + 1u, row < ROWS);

  var mine = vec2f(LOWEST, 0);
  for (var unit = member; 8u * unit < seen; unit += TEAM) {
    let eight = load(row * units + unit, seen - 8u * unit);
    let four = max(eight[0], eight[1]);
    let top = max(max(four.x, four.y), max(four.z, four.w));
    mine = merge(mine, vec2f(top, dot(exp(eight[0] - top) + exp(eight[1] - top), vec4f(1))));
  }
  partials[lane] = mine;
  for (var reach = TEAM / 2u; reach > 0u; reach /= 2u) {
    workgroupBarrier();
    if (member < reach) { partials[lane] = merge(partials[lane], partials[lane + reach]); }
  }
  workgroupBarrier();
  let all = partials[lane - member];
  if (row >= ROWS) { return; }

  // This second read finds the row in the cache.
  for (var unit = member; unit < units; unit += TEAM) {
    var shares = mat2x4f();
    if (8u * unit < seen) {
      let eight = load(row * units + unit, seen - 8u * unit);
      shares = mat2x4f(exp(eight[0] - all.x), exp(eight[1] - all.x)) * (1.0 / all.y);
    }
    store(row * units + unit, shares);
  }
}
