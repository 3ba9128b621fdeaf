// common/origin for a transposed convolution's output, in which the phases take turns.

fn x_index(place: Place, row: u32, column: u32) -> u32 {
  let pixel = output_pixel(place, row, column);
  return x_offset() + batch_offset(place, x_batch_strides()) + row * x_stride_m() +
         column * x_stride_n() + pixel.row * x_pixel_pitches()[0] + pixel.column * x_pixel_pitches()[1];
}
