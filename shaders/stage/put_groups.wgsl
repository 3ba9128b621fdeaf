// Fills a tile of stage/k_major with whole groups of four. Runs along k come in stacks of four,
// and are transposed in registers.

alias X_Group = vec4<Sum>;

fn x_put(thread: u32, turn: u32, runs: array<X_Run, X_STACK>, existing: i32) {
  let stack = thread / X_RUNS_PER_LINE % X_STACKS_PER_TURN + turn % X_TURNS * X_STACKS_PER_TURN;
  let first_quad = thread % X_RUNS_PER_LINE * (X_RUN / 4u);
  // @unroll
  for (var i = 0u; i < X_RUN / 4u; i++) {
    var quads = array<X_Group, 4>();
    // @unroll
    for (var line = 0u; line < X_STACK; line++) {
      quads[line] = x_masked_quad(runs[line], i, existing);
    }
    if (X_ALONG_K) {
      // @unroll
      for (var j = 0u; j < 4u; j++) {
        x_tile[4u * first_quad * X_PITCH + stack + (4u * i + j) * X_PITCH] =
            vec4(quads[0][j], quads[1][j], quads[2][j], quads[3][j]);
      }
    } else {
      x_tile[stack * X_PITCH + first_quad + i] = quads[0];
    }
  }
}
