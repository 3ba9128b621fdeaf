// Addresses an image for an implicit GEMM: as the im2col matrix, which is never built. A line is
// one row of that matrix, the patch under one output pixel. Coordinates in the top or left padding
// wrap round to huge numbers, so one comparison tests both sides.

struct X_Line {
  index: u32,
  row: u32,
  column: u32,
  taps: vec2u,
}

fn x_line_at(place: Place, m: u32, n: u32) -> X_Line {
  let pixel = pixel_at(place, m, n);
  let phase = phase_of(place);
  let row = pixel.row * ROW_STRIDE - phase.pad.x;
  let column = pixel.column * COLUMN_STRIDE - phase.pad.y;
  let within = (pixel.image * input_rows() + row) * row_pitch() + column * column_pitch();
  return X_Line(x_index(place, m, n) + within, row, column, phase.taps);
}

fn x_line(place: Place, outer: u32) -> X_Line {
  return x_line_at(place, outer, outer);
}

// The element that lies `down` rows and `across` columns from the patch's corner.
fn x_address_in_patch(line: X_Line, down: u32, across: u32, channel: u32) -> Address {
  let inside = (!ROW_PADDED | (line.row + down < input_rows())) &
               (!COLUMN_PADDED | (line.column + across < input_columns()));
  return Address(
      line.index + (down * row_pitch() + across * column_pitch() + channel * channel_pitch()),
      inside);
}

fn x_address(line: X_Line, k: u32) -> Address {
  let tap = tap_at(k, line.taps);
  return x_address_in_patch(line, tap.row * ROW_DILATION, tap.column * COLUMN_DILATION, tap.channel);
}
