// Takes k apart, where some phases have a row or a column of taps less than others, or none at all.
// The planner cuts and splits the longest k. Each place then keeps as much of its range as its phase
// has, and counts that from the start of the phase's own k.

// Counts the steps that a phase with so many taps has, among the first `k` of the piece.
fn own_steps(k: u32, taps: u32) -> u32 {
  const TAPS = ROW_TAPS * COLUMN_TAPS;
  let position = first_tap() + k;
  return select(position / TAPS * taps + min(position % TAPS, taps), min(position, taps * CHANNELS),
                CHANNELS_LAST);
}

fn own_range(place: Place) -> Place {
  let taps = phase_of(place).taps;
  return Place(place.batch, place.slice, own_steps(place.k_begin, taps.x * taps.y),
               own_steps(place.k_end, taps.x * taps.y));
}

// `taps` is `most` or one less. Two divisions by constants are much cheaper than one by a variable.
fn divide_by_taps(value: u32, taps: u32, most: u32) -> u32 {
  return select(value / max(most - 1u, 1u), value / most, taps == most);
}

fn tap_at(k: u32, taps: vec2u) -> Tap {
  let tap = select(k, k / CHANNELS, CHANNELS_LAST);
  let row = divide_by_taps(tap, taps.y, COLUMN_TAPS);
  let column = tap - row * taps.y;
  if (CHANNELS_LAST) {
    return Tap(row, column, k % CHANNELS);
  }
  let channel = divide_by_taps(row, taps.x, ROW_TAPS);
  return Tap(row - channel * taps.x, column, channel);
}
