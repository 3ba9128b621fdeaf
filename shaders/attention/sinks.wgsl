// A sink is a key with no value. It joins the first slice of the first piece, and so counts once.

fn with_sink(place: Place, row: u32, part: Part) -> Part {
  if (place.slice != 0u || key_offset() != 0u) {
    return part;
  }
  let logit = sinks_value(sinks_index(place, row, 0u));
  return joined(part, Part(logit, f32(1u << PEAK), vec4f()));
}
