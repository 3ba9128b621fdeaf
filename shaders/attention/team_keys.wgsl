// Holds a thread's share of its team's keys, or of their values, for attention/decode.

const X_QUADS = X_RUNS * X_RUN / 4u;

var<private> x_runs: array<array<X_Run, X_RUNS>, TEAM_KEYS>;

// Where in the head the lane's `i`th quad lies.
fn x_column(lane: u32, i: u32) -> u32 {
  return (4u * i / X_RUN * LANES + lane) * X_RUN + 4u * i % X_RUN;
}

// A key past the end reads the last one instead, as what lies there may be NaN.
fn x_prefetch(place: Place, keys: Keys, first: u32, lane: u32) {
  // @unroll
  for (var key = 0u; key < TEAM_KEYS; key++) {
    let cursor = x_cursor(place, min(first + key, keys.end - 1u));
    // @unroll
    for (var i = 0u; i < X_RUNS; i++) {
      x_runs[key][i] = x_fetch(cursor, (i * LANES + lane) * X_RUN);
    }
  }
}
