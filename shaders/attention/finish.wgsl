// Stores four neighbouring outputs of a row. Those past an edge are dropped.

fn finish(place: Place, row: u32, column: u32, of_keys: Part) {
  if (row >= size_m() || column >= size_n()) {
    return;
  }
  let part = with_sink(place, row, of_keys);
  let index = out_index(place, row, column) + place.slice * out_stride_k();
  if (WRITES_PARTS) {
    // A slice's top and total follow its sums, in a quad of their own.
    out_write(index, 4u, part.sums);
    if (column + 4u >= size_n()) {
      out_write(index + 4u, 4u, vec4f(part.top, part.total, 0.0, 0.0));
    }
    return;
  }
  // A row that sees no key gives zeros. The bits are tested, so that a NaN passes.
  let is_empty = bitcast<u32>(part.total) == 0u;
  out_write(index, size_n() - column, select(part.sums / part.total, vec4f(), is_empty));
}
