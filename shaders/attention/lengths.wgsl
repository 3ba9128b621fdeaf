fn key_count(place: Place) -> i32 {
  return clamp(bitcast<i32>(lengths_word(lengths_index(place, 0u, 0u))), 0, i32(all_keys()));
}
