// Gives one vector of a run for a tile of stage/as_stored. All but the run's first `existing` elements
// are zero.
fn x_masked_vector(run: X_Run, i: u32, existing: i32) -> vec4u {
  let count = existing - i32(i * INPUTS_PER_VECTOR);
  if (INPUTS_PER_VECTOR == 4u) {
    return bitcast<vec4u>(keep_first(x_quad(run, i), count));
  }
  return keep_first_halves(x_halves(run, i), count);
}
