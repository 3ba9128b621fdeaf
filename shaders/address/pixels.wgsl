// Where a convolution's patches are. In a transposed convolution, pixels are those of one phase.

struct Pixel {
  image: u32,
  row: u32,
  column: u32,
}

fn pixel_at(place: Place, m: u32, n: u32) -> Pixel {
  let pixel = pixel_index(place, m, n);
  let stacked_row = pixel / output_columns();
  let image = select(0u, stacked_row / output_rows(), IMAGES_STACKED);
  return Pixel(image, stacked_row - image * output_rows(), pixel % output_columns());
}

// A position along k.
struct Tap {
  row: u32,
  column: u32,
  channel: u32,
}

// The convolution that a place computes. Each pair is for the rows and the columns.
struct Phase {
  number: vec2u,
  taps: vec2u,
  // The tap of the whole filter that meets the patch's corner.
  corner_tap: vec2u,
  pad: vec2u,
}
