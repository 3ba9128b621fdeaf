// Multiplies a few rows of a by all of b, which is read once, straight from storage.
//
// A thread keeps ROWS x COLUMNS accumulators for its part of k. LANES_K threads share those
// outputs, and reduce their accumulators at the end, in a fixed order. Neighbouring threads follow
// b's memory, along k if ABREAST_IN_K and else along n, so that their reads coalesce.

const THREADS = LANES_K * LANES_N;
const QUADS = COLUMNS / 4u;
// The distance between threads that share outputs.
const LANE_PITCH = select(LANES_N, 1u, ABREAST_IN_K);
// A thread's step along k is one run of a, and takes this many runs of b.
const B_FETCHES = select(A_RUN, COLUMNS, B_ALONG_K);
const B_CURSORS = select(1u, COLUMNS, B_ALONG_K);
const STRIDE_K = LANES_K * A_RUN;
const GROUP_QUADS = A_RUN / 4u / B_RUN_GROUPS;

var<private> a_cursors: array<A_Cursor, ROWS>;
var<private> b_cursors: array<B_Cursor, B_CURSORS>;
var<private> b_runs: array<array<B_Run, B_FETCHES>, DEPTH>;
var<private> sums: array<array<vec4f, QUADS>, ROWS>;
var<workgroup> partial_sums: array<vec4f, THREADS * QUADS>;

fn fetch_step(step: u32, k: u32) {
  // @unroll
  for (var i = 0u; i < B_FETCHES; i++) {
    b_runs[step][i] = b_fetch(b_cursors[i % B_CURSORS], k + select(i, 0u, B_ALONG_K));
  }
}

// Gives four columns of b at each of four steps of k, of which the first `existing` are in range.
fn b_block(step: u32, k_quad: u32, column_quad: u32, existing: i32) -> array<vec4f, 4> {
  var lines: array<vec4f, 4>;
  // @unroll
  for (var i = 0u; i < 4u; i++) {
    let run = b_runs[step][4u * select(k_quad, column_quad, B_ALONG_K) + i];
    lines[i] = b_unscaled_quad(run, select(column_quad, k_quad, B_ALONG_K));
  }
  var block: array<vec4f, 4>;
  // @unroll
  for (var i = 0u; i < 4u; i++) {
    let across = vec4f(lines[0][i], lines[1][i], lines[2][i], lines[3][i]);
    block[i] = select(vec4f(), select(lines[i], across, B_ALONG_K), i32(i) < existing);
  }
  return block;
}

// Adds one group's unscaled totals for four columns to their sums. Only runs along k have scales.
fn scaled(step: u32, group: u32, column_quad: u32, totals: vec4f, a_total: f32, to: vec4f) -> vec4f {
  var result = to;
  // @unroll
  for (var i = 0u; i < 4u; i++) {
    let scaling = b_scaling(b_runs[step][(4u * column_quad + i) % B_FETCHES], group);
    result[i] = fma(totals[i], scaling.x, result[i]);
    if (B_ADDS_MINIMUMS) {
      result[i] = fma(-scaling.y, a_total, result[i]);
    }
  }
  return result;
}

// Quantized weights are accumulated unscaled, so that a scale is applied once for its whole group.
fn multiply_group(step: u32, group: u32, a_runs: array<A_Run, ROWS>, existing: i32) {
  var totals: array<array<vec4f, QUADS>, ROWS>;
  var a_totals: array<f32, ROWS>;
  // @unroll
  for (var i = 0u; i < ROWS * QUADS; i++) {
    totals[i / QUADS][i % QUADS] = select(sums[i / QUADS][i % QUADS], vec4f(), B_SCALED);
  }
  // @unroll
  for (var quad = 0u; quad < GROUP_QUADS; quad++) {
    let i = group * GROUP_QUADS + quad;
    // @unroll
    for (var j = 0u; j < QUADS; j++) {
      let b = b_block(step, i, j, existing - i32(4u * i));
      // @unroll
      for (var row = 0u; row < ROWS; row++) {
        let a = keep_first(a_quad(a_runs[row], i), existing - i32(4u * i));
        totals[row][j] = fma(b[3], a.wwww, fma(b[2], a.zzzz, fma(b[1], a.yyyy, fma(b[0], a.xxxx, totals[row][j]))));
        if (B_ADDS_MINIMUMS && j == 0u) {
          a_totals[row] += (a.x + a.y) + (a.z + a.w);
        }
      }
    }
  }
  // @unroll
  for (var i = 0u; i < ROWS * QUADS; i++) {
    let total = totals[i / QUADS][i % QUADS];
    sums[i / QUADS][i % QUADS] = select(
        total, scaled(step, group, i % QUADS, total, a_totals[i / QUADS], sums[i / QUADS][i % QUADS]), B_SCALED);
  }
}

fn multiply_step(step: u32, k: u32, existing: i32) {
  var a_runs: array<A_Run, ROWS>;
  // @unroll
  for (var row = 0u; row < ROWS; row++) {
    a_runs[row] = a_fetch(a_cursors[row], k);
  }
  // @unroll
  for (var group = 0u; group < B_RUN_GROUPS; group++) {
    multiply_group(step, group, a_runs, existing);
  }
}

fn sum_over_k(place: Place, lane: u32) {
  // DEPTH steps are fetched before any is used, to keep enough reads in flight.
  let rounds = (place.k_end - place.k_begin) / (DEPTH * STRIDE_K);
  for (var round = 0u; round < rounds; round++) {
    let k = place.k_begin + round * DEPTH * STRIDE_K + lane * A_RUN;
    // No workgroup has this number, but the branch keeps a driver from sinking the reads.
    if (!PINS_READS || first_workgroup() != 0xffffffffu) {
      // @unroll
      for (var step = 0u; step < DEPTH; step++) {
        fetch_step(step, k + step * STRIDE_K);
      }
    }
    // @unroll
    for (var step = 0u; step < DEPTH; step++) {
      multiply_step(step, k + step * STRIDE_K, i32(A_RUN));
    }
  }
  if (K_RAGGED) {
    // All lanes make the same number of turns. NVIDIA's compiler has lost products in a loop that
    // each lane left by itself.
    let first = place.k_begin + rounds * DEPTH * STRIDE_K + lane * A_RUN;
    for (var turn = 0u; turn < DEPTH; turn++) {
      let k = first + turn * STRIDE_K;
      if (k < place.k_end) {
        fetch_step(0u, k);
        multiply_step(0u, k, i32(select(min(place.k_end - k, A_RUN), A_RUN, WHOLE_RUNS)));
      }
    }
  }
}

// Reduces the lanes' accumulators for one row: first by shuffles within each group of `width`
// threads, and then through workgroup memory.
fn finish_row(tile: Tile, row: u32, thread: u32, width: u32) {
  let lanes_together = clamp(width / LANE_PITCH, 1u, LANES_K);
  // @unroll
  for (var j = 0u; j < QUADS; j++) {
    var sum = sums[row][j];
    for (var lanes = 1u; lanes < lanes_together; lanes *= 2u) {
      sum += exchange(sum, lanes * LANE_PITCH);
    }
    partial_sums[j * THREADS + thread] = sum;
  }
  workgroupBarrier();

  for (var quad = thread; quad < LANES_N * QUADS; quad += THREADS) {
    let first = quad % QUADS * THREADS + quad / QUADS * select(1u, LANES_K, ABREAST_IN_K);
    var total = vec4f();
    for (var lane = 0u; lane < LANES_K; lane += lanes_together) {
      total += partial_sums[first + lane * LANE_PITCH];
    }
    finish(tile.place, tile.row + row, tile.column + 4u * quad, total);
  }
  workgroupBarrier();
}

// Threads in the same aligned group of `width`, a power of two, can `exchange` values.
fn run_workgroup(workgroup: u32, thread: u32, width: u32) {
  if (is_spare(workgroup, ROWS, LANES_N * COLUMNS)) {
    return;
  }
  let tile = tile_at(workgroup, ROWS, LANES_N * COLUMNS);
  let column = tile.column + select(thread % LANES_N, thread / LANES_K, ABREAST_IN_K) * COLUMNS;
  // @unroll
  for (var row = 0u; row < ROWS; row++) {
    a_cursors[row] = a_cursor(tile.place, tile.row + row);
  }
  // @unroll
  for (var i = 0u; i < B_CURSORS; i++) {
    b_cursors[i] = b_cursor(tile.place, column + i);
  }

  sum_over_k(tile.place, thread / LANE_PITCH % LANES_K);
  // @unroll
  for (var row = 0u; row < ROWS; row++) {
    finish_row(tile, row, thread, width);
  }
}
