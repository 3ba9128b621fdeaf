// The tiled core's tile of one operand: a row for each k, in groups of X_GROUP that a thread reads
// at once. A group is an array, since a write to one component of a vector may touch them all.

alias X_Group = array<Sum, X_GROUP>;

// Padding spreads the writes of runs along k, which go down a column, over the banks.
const X_PITCH = X_TILE / X_GROUP + select(0u, PADDING, X_ALONG_K);

var<workgroup> x_tile: array<X_Group, TILE_K * X_PITCH>;

fn x_put(thread: u32, turn: u32, run: X_Run, existing: i32) {
  let line = thread / X_RUNS_PER_LINE % X_LINES_PER_PASS + turn % X_PASSES * X_LINES_PER_PASS;
  let position = thread % X_RUNS_PER_LINE * X_RUN;
  // @unroll
  for (var i = 0u; i < X_RUN / 4u; i++) {
    let quad = vec4<Sum>(keep_first(x_quad(run, i), existing - i32(4u * i)));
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
