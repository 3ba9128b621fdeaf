// Goes before every kernel. Halves are packed in pairs into u32, so none needs shader-f16.
// WIDTH and the model's other sizes are constants, which kernels.ts writes.

// A step takes the tokens from `position` up to `length`, which the cache then holds.
struct Progress {
  position: u32,
  length: u32,
}

const LANES = 256u;
const LOWEST = -1e30;

// Reductions go through a square, for two barriers where a tree has eight.
const SIDE = 16u;
var<workgroup> ofLane: array<f32, LANES>;
var<workgroup> ofColumn: array<f32, SIDE>;

fn workgroupSum(lane: u32, value: f32) -> f32 {
  ofLane[lane] = value;
  workgroupBarrier();
  if (lane < SIDE) {
    var column = value;
    for (var i = 1u; i < SIDE; i++) { column += ofLane[i * SIDE + lane]; }
    ofColumn[lane] = column;
  }
  workgroupBarrier();
  var all = ofColumn[0];
  for (var i = 1u; i < SIDE; i++) { all += ofColumn[i]; }
  return all;
}

fn workgroupMax(lane: u32, value: f32) -> f32 {
  ofLane[lane] = value;
  workgroupBarrier();
  if (lane < SIDE) {
    var column = value;
    for (var i = 1u; i < SIDE; i++) { column = max(column, ofLane[i * SIDE + lane]); }
    ofColumn[lane] = column;
  }
  workgroupBarrier();
  var all = ofColumn[0];
  for (var i = 1u; i < SIDE; i++) { all = max(all, ofColumn[i]); }
  return all;
}

struct Candidate {
  logit: f32,
  token: u32,
}

// Of equal logits, the lowest token wins. An f32 holds any token exactly.
fn workgroupBest(lane: u32, mine: Candidate) -> Candidate {
  let logit = workgroupMax(lane, mine.logit);
  let token = -workgroupMax(lane, select(LOWEST, -f32(mine.token), mine.logit == logit));
  return Candidate(logit, u32(token));
}
