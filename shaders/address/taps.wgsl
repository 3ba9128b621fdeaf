// Takes k apart, where every phase has the same number of taps.
fn tap_at(k: u32, taps: vec2u) -> Tap {
  const TAPS = ROW_TAPS * COLUMN_TAPS;
  let position = first_tap() + k;
  let tap = select(position % TAPS, position / CHANNELS, CHANNELS_LAST);
  let channel = select(position / TAPS, position % CHANNELS, CHANNELS_LAST);
  return Tap(tap / COLUMN_TAPS, tap % COLUMN_TAPS, channel);
}
