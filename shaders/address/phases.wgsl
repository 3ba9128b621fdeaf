// A transposed convolution as ordinary ones. Along each dimension, input i and tap t add to the
// output i * stride + t * dilation - crop. So the outputs q * stride + phase take the taps for which
// t * dilation and phase + crop are equal modulo the stride, and these recur with a PERIOD.

const PHASES = vec2u(ROW_PHASES, COLUMN_PHASES);
const PERIOD = vec2u(ROW_PERIOD, COLUMN_PERIOD);
// The greatest common divisor of the stride and the dilation.
const DIVISOR = PHASES / PERIOD;
const WHOLE_DILATION = vec2u(ROW_DILATION, COLUMN_DILATION) * DIVISOR;
// Of WHOLE_DILATION / DIVISOR, modulo the PERIOD.
const INVERSE = vec2u(ROW_INVERSE, COLUMN_INVERSE);

fn phase_of(place: Place) -> Phase {
  let index = phase_index(place, 0u, 0u);
  let number = vec2u(index / COLUMN_PHASES, index % COLUMN_PHASES);
  let position = number + vec2u(ROW_CROP, COLUMN_CROP);
  let first = position / DIVISOR % PERIOD * INVERSE % PERIOD;
  let from_first = (vec2u(ROW_ALL_TAPS, COLUMN_ALL_TAPS) + PERIOD - 1u - first) / PERIOD;
  let taps = select(vec2u(), from_first, position % DIVISOR == vec2u());
  // The last tap reads the earliest input. A pad may be negative, and then wraps round.
  let last = first + (taps - 1u) * PERIOD;
  return Phase(number, taps, last, vec2u(vec2i(last * WHOLE_DILATION - position) / vec2i(PHASES)));
}

struct OutputPixel {
  // It counts the rows of the images that are stacked above too.
  row: u32,
  column: u32,
  exists: bool,
}

fn output_pixel(place: Place, m: u32, n: u32) -> OutputPixel {
  let pixel = pixel_at(place, m, n);
  let at = vec2u(pixel.row, pixel.column) * PHASES + phase_of(place).number;
  return OutputPixel(pixel.image * all_output_rows() + at.x, at.y,
                     (at.x < all_output_rows()) & (at.y < all_output_columns()));
}
