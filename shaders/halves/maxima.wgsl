// Finds the largest magnitude in each of LINES rows of a, or columns of b. It compares bits, where
// an infinity outranks every number and a NaN outranks that.

// Neighbouring threads follow the runs, so that their reads coalesce.
const LANES_ACROSS = LINES / select(X_RUN, 1u, X_ALONG_K);
const LANES_K = THREADS / LANES_ACROSS;
const STEP = select(1u, X_RUN, X_ALONG_K);
// So many runs are read before any is used.
const DEPTH = 16u / X_RUN;

var<workgroup> maxima: array<atomic<u32>, LINES>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  const TILE = select(vec2u(1u, LINES), vec2u(LINES, 1u), LINES_ARE_ROWS);
  if (is_spare(workgroup.x, TILE.x, TILE.y)) {
    return;
  }
  let tile = tile_at(workgroup.x, TILE.x, TILE.y);
  let first = tile.row + tile.column;
  let own = select(thread % LANES_ACROSS * X_RUN, thread / LANES_K, X_ALONG_K);
  let lane = select(thread / LANES_ACROSS, thread % LANES_K, X_ALONG_K);
  let cursor = x_cursor(tile.place, first + own);

  var most: array<vec4u, X_RUN / 4u>;
  for (var turn = 0u; turn < ceil_div(tile.place.k_end, DEPTH * LANES_K * STEP); turn++) {
    // @unroll
    for (var i = 0u; i < DEPTH; i++) {
      let k = ((turn * DEPTH + i) * LANES_K + lane) * STEP;
      let left = i32(tile.place.k_end) - i32(k);
      let existing = select(select(0, i32(X_RUN), left > 0), left, X_ALONG_K);
      let run = x_fetch(cursor, k);
      // @unroll
      for (var j = 0u; j < X_RUN / 4u; j++) {
        let bits = bitcast<vec4u>(keep_first(x_quad(run, j), existing - i32(4u * j)));
        most[j] = max(most[j], bits & vec4u(0x7fffffffu));
      }
    }
  }

  // @unroll
  for (var i = 0u; i < X_RUN; i++) {
    atomicMax(&maxima[own + select(i, 0u, X_ALONG_K)], most[i / 4u][i % 4u]);
  }
  workgroupBarrier();
  let line = first + thread;
  if (thread < LINES && line < select(size_n(), size_m(), LINES_ARE_ROWS)) {
    out_store(out_index(tile.place, line, line), 1u, vec4u(atomicLoad(&maxima[thread])));
  }
}
