fn key_count(place: Place) -> i32 {
  return i32(all_keys());
}
