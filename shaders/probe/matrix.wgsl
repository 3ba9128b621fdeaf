// Measures the peak of subgroup matrices, by multiplying in registers and doing nothing else. It
// exists only in the syntax of matrix/current.

alias Sums = subgroup_matrix_result<f32, N, M>;

@group(0) @binding(0) var<storage, read_write> data: f32;
var<workgroup> results: array<f32, SUBGROUPS * M * N>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(subgroup_id) subgroup: u32) {
  // Nothing here is known to the compiler, so it can fold none of it.
  let left = subgroup_matrix_left<Input, K, M>(Input(data + 0.3));
  let right = subgroup_matrix_right<Input, N, K>(Input(data + 0.7));
  var sums: array<Sums, CHAINS / 2u>;
  // @unroll
  for (var i = 0u; i < CHAINS / 2u; i++) {
    sums[i] = Sums(data + f32(i));
  }
  for (var round = 0u; round < ROUNDS; round++) {
    // @unroll
    for (var i = 0u; i < CHAINS / 2u; i++) {
      sums[i] = subgroupMatrixMultiplyAccumulate(left, right, sums[i]);
    }
  }
  // @unroll
  for (var i = 0u; i < CHAINS / 2u; i++) {
    subgroupMatrixStore<row_major>(&results, subgroup % SUBGROUPS * M * N, sums[i], N);
    workgroupBarrier();
    // This is never true, but it keeps the compiler from removing the multiplies as dead code.
    if (results[thread % (SUBGROUPS * M * N)] < 0.0) {
      data = 1.0;
    }
    workgroupBarrier();
  }
}
