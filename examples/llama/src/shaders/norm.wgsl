// RMSNorm: divides each token's row by its root mean square, and multiplies it by the gains.
override WIDTH: u32;
override EPSILON: f32;

@group(0) @binding(0) var<storage> rows: array<f32>;
@group(0) @binding(1) var<storage> gains: array<f32>;
@group(0) @binding(2) var<storage, read_write> normed: array<f32>;

const THREADS = 64u;
var<workgroup> sums: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) token: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = token.x * WIDTH;
  var sum = 0.0;
  for (var i = thread; i < WIDTH; i += THREADS) {
    sum += rows[row + i] * rows[row + i];
  }
  sums[thread] = sum;
  workgroupBarrier();

  var total = 0.0;
  for (var i = 0u; i < THREADS; i++) {
    total += sums[i];
  }
  let scale = inverseSqrt(total / f32(WIDTH) + EPSILON);
  for (var i = thread; i < WIDTH; i += THREADS) {
    normed[row + i] = rows[row + i] * scale * gains[i];
  }
}
