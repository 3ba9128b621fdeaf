fn with_sink(place: Place, row: u32, part: Part) -> Part {
  return part;
}
