fn masked(place: Place, row: u32, key: u32, logits: vec4f) -> vec4f {
  return visible(logits);
}
