// Moves a tile of K or V from storage, through registers, to attention/matrix_tile.

const X_TILE_RUNS = X_LINES * X_LINE;
const X_TURNS = (X_TILE_RUNS + THREADS - 1u) / THREADS;

var<private> x_runs: array<X_Run, X_TURNS>;

// A key past the end reads the last one instead, as what lies there may be NaN. Threads without a
// run read one too, since a branch would make the driver wait for it.
fn x_prefetch(place: Place, keys: Keys, first: u32, column: u32, thread: u32) {
  // @unroll
  for (var turn = 0u; turn < X_TURNS; turn++) {
    let run = (turn * THREADS + thread % THREADS) % X_TILE_RUNS;
    let cursor = x_cursor(place, min(first + run / X_LINE, keys.end - 1u));
    x_runs[turn] = x_fetch(cursor, column + run % X_LINE * 8u);
  }
}

fn x_stage(thread: u32) {
  // @unroll
  for (var turn = 0u; turn < X_TURNS; turn++) {
    let run = turn * THREADS + thread % THREADS;
    if (X_TILE_RUNS % THREADS == 0u || run < X_TILE_RUNS) {
      let existing = select(i32(X_SIZE) - i32(run % X_LINE * 8u), 8, X_SIZE == X_LINE * 8u);
      x_set(run / X_LINE, run % X_LINE, keep_first_halves(x_halves(x_runs[turn], 0u), existing));
    }
  }
}
