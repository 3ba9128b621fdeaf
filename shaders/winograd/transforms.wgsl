// The three transforms of F(4, 3) along one dimension. A tile takes each along its rows, and then
// along its columns. They evaluate polynomials at 0, at ±P, at ±Q and at infinity. These points give
// under half the error of the usual ±1 and ±2, and all their powers are still exact in f32.

const P = 0.625;
const Q = 1.5;
const PP = P * P;
const QQ = Q * Q;

alias Line = array<f32, 6>;
alias Square = array<Line, 6>;

fn transform_inputs(d: Line) -> Line {
  let even = vec2f(d[4]) - vec2f(QQ, PP) * d[2];
  let odd = vec2f(P, Q) * (vec2f(d[3]) - vec2f(QQ, PP) * d[1]);
  return Line(PP * QQ * d[0] - (PP + QQ) * d[2] + d[4], even.x + odd.x, even.x - odd.x,
              even.y + odd.y, even.y - odd.y, PP * QQ * d[1] - (PP + QQ) * d[3] + d[5]);
}

fn transform_taps(g: vec3f) -> Line {
  const WEIGHT = vec2f(0.5 / (PP * (PP - QQ)), 0.5 / (QQ * (QQ - PP)));
  let even = vec2f(g.x) + vec2f(PP, QQ) * g.z;
  let odd = vec2f(P, Q) * g.y;
  let plus = WEIGHT * (even + odd);
  let minus = WEIGHT * (even - odd);
  return Line(g.x * (1.0 / (PP * QQ)), plus.x, minus.x, plus.y, minus.y, g.z);
}

fn transform_sums(m: Line) -> vec4f {
  let even = vec2f(m[1] + m[2], m[3] + m[4]);
  let odd = vec2f(m[1] - m[2], m[3] - m[4]);
  return vec4f(m[0] + even.x + even.y, P * odd.x + Q * odd.y, PP * even.x + QQ * even.y,
               P * PP * odd.x + Q * QQ * odd.y + m[5]);
}

// A thread's row is its tile or the filter's input channel, and its column is a channel.
@compute @workgroup_size(TILES * CHANNELS_ABREAST)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_at(workgroup.x, TILES, CHANNELS_ABREAST);
  let row = tile.row + thread / CHANNELS_ABREAST;
  let column = tile.column + thread % CHANNELS_ABREAST;
  if (row < size_m() && column < size_n()) {
    transform(tile.place, row, column);
  }
}
