// One step along k, for inputs that the matrices hold as they are.

fn multiply_step(share: Share, step: u32, sums: ptr<function, Block>) {
  var right: array<Right, MATRICES_N>;
  // @unroll
  for (var j = 0u; j < MATRICES_N; j++) {
    right[j] = load_right(share, j, step);
  }
  // @unroll
  for (var i = 0u; i < MATRICES_M; i++) {
    let left = load_left(share, i, step);
    // @unroll
    for (var j = 0u; j < MATRICES_N; j++) {
      (*sums)[i][j] = subgroupMatrixMultiplyAccumulate(left, right[j], (*sums)[i][j]);
    }
  }
}
