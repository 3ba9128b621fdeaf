// Fills a tile of stage/k_major one element at a time. A group is an array here, since a write to
// one component of a vector may touch them all.

alias X_Group = array<Sum, X_GROUP>;

fn x_put(thread: u32, turn: u32, runs: array<X_Run, 1>, existing: i32) {
  let line = thread / X_RUNS_PER_LINE % X_LINES_PER_TURN + turn % X_TURNS * X_LINES_PER_TURN;
  let position = thread % X_RUNS_PER_LINE * X_RUN;
  // @unroll
  for (var i = 0u; i < X_RUN / 4u; i++) {
    let quad = x_masked_quad(runs[0], i, existing);
    // @unroll
    for (var j = 0u; j < 4u; j++) {
      if (X_ALONG_K) {
        x_tile[(position + 4u * i + j) * X_PITCH + line / X_GROUP][line % X_GROUP] = quad[j];
      } else {
        x_tile[line * X_PITCH + position / X_GROUP + (4u * i + j) / X_GROUP][j % X_GROUP] = quad[j];
      }
    }
  }
}
