// Addresses an ordinary depthwise filter by its taps, as address/phase_filter does a transposed one.

alias X_Line = u32;

fn x_line(place: Place, outer: u32) -> X_Line {
  return x_index(place, 0u, outer);
}

fn x_index_of_tap(line: X_Line, tap: Tap) -> u32 {
  return line + (tap.row * COLUMN_TAPS + tap.column) * x_stride_k();
}
