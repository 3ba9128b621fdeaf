// Addresses a transposed convolution's filter, of which each phase takes every PERIOD-th tap,
// backwards. A line is the weights of one output channel.

struct X_Line {
  index: u32,
  taps: vec2u,
}

fn x_line(place: Place, outer: u32) -> X_Line {
  let phase = phase_of(place);
  let corner = phase.corner_tap.x * filter_row_pitch() + phase.corner_tap.y * filter_column_pitch();
  return X_Line(x_index(place, outer, outer) + corner, phase.taps);
}

fn x_index_of_tap(line: X_Line, tap: Tap) -> u32 {
  return line.index + (tap.channel * filter_channel_pitch() - tap.row * ROW_PERIOD * filter_row_pitch() -
                       tap.column * COLUMN_PERIOD * filter_column_pitch());
}

fn x_address(line: X_Line, k: u32) -> Address {
  return Address(x_index_of_tap(line, tap_at(k, line.taps)), true);
}
