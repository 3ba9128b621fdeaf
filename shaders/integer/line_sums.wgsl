// Sums each line of an operand's tiles along k. A line has one thread, which keeps the running sum.

const X_SUM_TURNS = (X_TILE + THREADS - 1u) / THREADS;

var<private> x_own_sums: array<i32, X_SUM_TURNS>;
var<workgroup> x_line_sums: array<i32, X_TILE>;

fn x_sum_lines(thread: u32) {
  // @unroll
  for (var turn = 0u; turn < X_SUM_TURNS; turn++) {
    let line = turn * THREADS + thread;
    if (line < X_TILE) {
      // @unroll
      for (var i = 0u; i < X_LINE_VECTORS; i++) {
        x_own_sums[turn] = dot16(x_tile_vector(line, i), vec4u(EACH_BYTE), x_own_sums[turn]);
      }
      x_line_sums[line % X_TILE] = x_own_sums[turn];
    }
  }
}
