// Takes the place of epilogue/plain in a transposed convolution. The sums are those of PIXEL_RUN
// pixels if pixels run along n, and else of one pixel's channels.
fn finish(place: Place, row: u32, column: u32, sums: vec4f) {
  var rest = sums;
  for (var i = 0u; i < PIXEL_RUN; i++) {
    if (output_pixel(place, row, column + i).exists) {
      finish_run(place, row, column + i, rest);
    }
    rest = rest.yzwx;
  }
}
