// The functions of matrix/current in the older syntax, where arrays hold the matrices' own scalars.

var<workgroup> inputs: array<Input, TILE_VECTORS * INPUTS_PER_VECTOR>;
var<workgroup> round_sums: array<Sum, ROUND_ROWS * ROUND_PITCH>;

fn load_left(share: Share, i: u32, step: u32) -> Left {
  let offset = (i * SUBGROUPS_M + share.row % SUBGROUPS_M) * A_OUTER_STEP + step * A_K_STEP;
  return subgroupMatrixLoad<Left>(&inputs, offset * INPUTS_PER_VECTOR, !A_ALONG_K,
                                  A_PITCH * INPUTS_PER_VECTOR);
}

fn load_right(share: Share, j: u32, step: u32) -> Right {
  let offset = B_TILE_START + (share.column * MATRICES_N + j) * B_OUTER_STEP + step * B_K_STEP;
  return subgroupMatrixLoad<Right>(&inputs, offset * INPUTS_PER_VECTOR, B_ALONG_K,
                                   B_PITCH * INPUTS_PER_VECTOR);
}

fn store_sums(share: Share, j: u32, matrix: Sums) {
  let offset = share.row * A_MATRIX * ROUND_PITCH + (share.column * MATRICES_N + j) * B_MATRIX;
  subgroupMatrixStore(&round_sums, offset, matrix, false, ROUND_PITCH);
}

fn sum_quad(offset: u32) -> vec4f {
  return vec4f(vec4(round_sums[offset], round_sums[offset + 1u], round_sums[offset + 2u],
                    round_sums[offset + 3u]));
}
