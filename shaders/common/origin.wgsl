// The operand's linear index for one place, output row and output column, with k at 0.

fn x_index(place: Place, row: u32, column: u32) -> u32 {
  return x_offset() + batch_offset(place, x_batch_strides()) + row * x_stride_m() +
         column * x_stride_n();
}
