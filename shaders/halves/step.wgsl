// Takes the place of matrix/step. Each matrix that is loaded serves half as many multiplies again as
// there, which matters because workgroup memory limits the tensor cores.

fn multiply_step(share: Share, step: u32, sums: ptr<function, Block>) {
  // Of each pair, the high half comes first.
  var right: array<array<Right, MATRICES_N>, 2>;
  // @unroll
  for (var j = 0u; j < 2u * MATRICES_N; j++) {
    right[j / MATRICES_N][j % MATRICES_N] = load_right(share, j % MATRICES_N, step + j / MATRICES_N * STEPS);
  }
  // @unroll
  for (var i = 0u; i < MATRICES_M; i++) {
    let high = load_left(share, i, step);
    let low = load_left(share, i, step + STEPS);
    // Neighbouring multiplies add to different sums, so that they do not wait for each other.
    // @unroll
    for (var j = 0u; j < 2u * MATRICES_N; j++) {
      (*sums)[i][j % MATRICES_N] = subgroupMatrixMultiplyAccumulate(
          high, right[j / MATRICES_N][j % MATRICES_N], (*sums)[i][j % MATRICES_N]);
    }
    // @unroll
    for (var j = 0u; j < MATRICES_N; j++) {
      (*sums)[i][j] = subgroupMatrixMultiplyAccumulate(low, right[0][j], (*sums)[i][j]);
    }
  }
}
