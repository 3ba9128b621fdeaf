// The functions of matrix/current in the older syntax, where arrays hold the matrices' own scalars.

var<workgroup> inputs: array<Input, TILE_VECTORS * INPUTS_PER_VECTOR>;
var<workgroup> round_sums: array<Sum, ROUND_ROWS * ROUND_PITCH>;

fn put_vector(offset: u32, bits: vec4u) {
  // @unroll
  for (var i = 0u; i < INPUTS_PER_VECTOR; i++) {
    let word = bits[i * 4u / INPUTS_PER_VECTOR];
    let value = select(unpack2x16float(word)[i % 2u], bitcast<f32>(word), INPUTS_PER_VECTOR == 4u);
    inputs[offset * INPUTS_PER_VECTOR + i] = Input(value);
  }
}

fn load_left(offset: u32) -> Left {
  return subgroupMatrixLoad<Left>(&inputs, offset * INPUTS_PER_VECTOR, !A_ALONG_K,
                                  A_PITCH * INPUTS_PER_VECTOR);
}

fn load_right(offset: u32) -> Right {
  return subgroupMatrixLoad<Right>(&inputs, offset * INPUTS_PER_VECTOR, B_ALONG_K,
                                   B_PITCH * INPUTS_PER_VECTOR);
}

fn store_sums(offset: u32, matrix: Sums) {
  subgroupMatrixStore(&round_sums, offset, matrix, false, ROUND_PITCH);
}

fn sum_quad(offset: u32) -> vec4f {
  return vec4f(vec4(round_sums[offset], round_sums[offset + 1u], round_sums[offset + 2u],
                    round_sums[offset + 3u]));
}
