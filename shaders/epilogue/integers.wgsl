// Takes the place of epilogue/finish where an integer product's sums are stored as they are.

fn finish(place: Place, row: u32, column: u32, sums: vec4i) {
  if (row >= size_m() || column >= size_n()) {
    return;
  }
  out_store(out_index(place, row, column) + place.slice * out_stride_k(), size_n() - column,
            bitcast<vec4u>(corrected_sums(place, row, column, sums)));
}
