// Moves one operand's tile from storage, through registers, to the multiply core's `x_put`.
// The tile is X_LINES lines of X_LINE elements, which run the way that the loader's runs do.

const X_LINES = select(TILE_K, X_TILE, X_ALONG_K);
const X_LINE = select(X_TILE, TILE_K, X_ALONG_K);
const X_RUNS_PER_LINE = X_LINE / X_RUN;
const X_LINES_PER_PASS = THREADS / X_RUNS_PER_LINE;
const X_PASSES = (X_LINES + X_LINES_PER_PASS - 1u) / X_LINES_PER_PASS;

var<private> x_cursors: array<X_Cursor, X_PASSES>;
var<private> x_runs: array<X_Run, X_PASSES>;

// The line, and the position along it, of the thread's run in one pass.
fn x_share(thread: u32, turn: u32) -> vec2u {
  return vec2u(thread / X_RUNS_PER_LINE + turn * X_LINES_PER_PASS,
               thread % X_RUNS_PER_LINE * X_RUN);
}

fn x_has_share(thread: u32, turn: u32) -> bool {
  return (THREADS % X_RUNS_PER_LINE == 0u || thread < X_LINES_PER_PASS * X_RUNS_PER_LINE) &&
         (X_LINES % X_LINES_PER_PASS == 0u || x_share(thread, turn).x < X_LINES);
}

fn x_begin(place: Place, first: u32, thread: u32) {
  // @unroll
  for (var turn = 0u; turn < X_PASSES; turn++) {
    let share = x_share(thread, turn);
    x_cursors[turn] = x_cursor(place, first + select(share.y, share.x, X_ALONG_K));
  }
}

fn x_prefetch(thread: u32, k: u32) {
  // @unroll
  for (var turn = 0u; turn < X_PASSES; turn++) {
    let share = x_share(thread, turn);
    if (x_has_share(thread, turn)) {
      x_runs[turn] = x_fetch(x_cursors[turn], k + select(share.x, share.y, X_ALONG_K));
    }
  }
}

// If `ragged`, only the tile's first `depth` steps of k exist, and the rest become zeros.
fn x_stage(thread: u32, ragged: bool, depth: u32) {
  // @unroll
  for (var turn = 0u; turn < X_PASSES; turn++) {
    let share = x_share(thread, turn);
    let existing = select(select(0, i32(X_RUN), share.x < depth), i32(depth) - i32(share.y), X_ALONG_K);
    if (x_has_share(thread, turn)) {
      x_put(thread, turn, x_runs[turn], select(i32(X_RUN), existing, ragged));
    }
  }
}
