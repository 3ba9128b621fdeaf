// Addresses attention's Q, K or V. A line is the head of one query or one key, and the loader's k
// runs along it.

alias X_Line = u32;

fn x_line(place: Place, outer: u32) -> X_Line {
  // Q has no stride along the keys, and K and V have none along m, so `outer` can stand for both.
  return x_index(place, outer, 0u) + outer * x_stride_k();
}

fn x_address(line: X_Line, k: u32) -> Address {
  return Address(line + k * x_stride_head(), true);
}
