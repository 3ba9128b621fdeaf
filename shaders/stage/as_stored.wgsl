// The subgroup-matrix core's tile of one operand. It keeps the orientation that it has in storage,
// since matrix loads transpose for free. Offsets count vectors of 16 bytes.

// One vector of padding spreads a matrix's lines over the banks.
const X_PITCH = X_LINE / INPUTS_PER_VECTOR + 1u;
const X_TILE_VECTORS = X_LINES * X_PITCH;

fn x_vector_at(line: u32, position: u32) -> u32 {
  return X_TILE_START + line * X_PITCH + position / INPUTS_PER_VECTOR;
}

fn x_matrix_at(outer: u32, k: u32) -> u32 {
  return x_vector_at(select(k, outer, X_ALONG_K), select(outer, k, X_ALONG_K));
}

fn x_put(line: u32, position: u32, run: X_Run, existing: i32) {
  // @unroll
  for (var i = 0u; i < X_RUN / INPUTS_PER_VECTOR; i++) {
    let count = existing - i32(i * INPUTS_PER_VECTOR);
    var bits: vec4u;
    if (INPUTS_PER_VECTOR == 4u) {
      bits = bitcast<vec4u>(keep_first(x_quad(run, i), count));
    } else {
      let low = select(vec4u(), vec4u(0xffffu), vec4i(0, 2, 4, 6) < vec4i(count));
      let high = select(vec4u(), vec4u(0xffff0000u), vec4i(1, 3, 5, 7) < vec4i(count));
      bits = x_halves(run, i) & (low | high);
    }
    put_vector(x_vector_at(line, position) + i, bits);
  }
}
