// common/origin for a gated layer, whose columns are numbered gate, value, gate, value.

fn x_index(place: Place, row: u32, column: u32) -> u32 {
  return x_offset() + batch_offset(place, x_batch_strides()) + row * x_stride_m() +
         column / 2u * x_stride_n() + column % 2u * x_stride_pair();
}
