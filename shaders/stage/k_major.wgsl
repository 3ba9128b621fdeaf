// The tiled core's tile of one operand: a row for each k, in groups of X_GROUP that a thread reads
// at once.

// A run along k is written down a column, so the padding avoids bank conflicts there.
const X_PITCH = X_TILE / X_GROUP + select(0u, PADDING, X_ALONG_K);

var<workgroup> x_tile: array<X_Group, TILE_K * X_PITCH>;

// Gives elements 4i to 4i + 3 of a run, in which all but the run's first `existing` are zero.
fn x_masked_quad(run: X_Run, i: u32, existing: i32) -> vec4<Sum> {
  return vec4<Sum>(keep_first(x_quad(run, i), existing - i32(4u * i)));
}
