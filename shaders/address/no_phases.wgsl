// An ordinary convolution is its own single phase.
fn phase_of(place: Place) -> Phase {
  return Phase(vec2u(), vec2u(ROW_TAPS, COLUMN_TAPS), vec2u(), vec2u(row_pad(), column_pad()));
}
