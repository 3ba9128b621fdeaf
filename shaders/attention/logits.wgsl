// Turns the scores of four neighbouring keys into their logits.

// Masks often hold the least finite number, and such a key is not hidden.
fn visible(logits: vec4f) -> vec4f {
  if (PLAIN_LOGITS) {
    return logits;
  }
  return at_least(logits, LEAST);
}

fn logits_of(place: Place, row: u32, key: u32, scores: vec4f) -> vec4f {
  var logits = select(scores * bitcast<f32>(scale_bits()), scores, PLAIN_LOGITS);
  if (HAS_SOFTCAP) {
    let cap = bitcast<f32>(softcap_bits());
    logits = select(cap * tanh_activate(logits / cap), logits, is_nan(logits));
  }
  return masked(place, row, key, logits);
}

// Whether some of `count` keys lie outside `keys`. Only such tiles need `within`.
fn crosses(keys: Keys, key: u32, count: u32) -> bool {
  return (HAS_LEFT_BOUND && key < keys.begin) || key + count > keys.end;
}

// Hides the keys outside `keys`, whatever their scores were.
fn within(keys: Keys, key: u32, logits: vec4f) -> vec4f {
  let four = key + vec4u(0u, 1u, 2u, 3u);
  let before_end = select(vec4f(HIDDEN), logits, four < vec4u(keys.end));
  return select(vec4f(HIDDEN), before_end, four >= vec4u(select(0u, keys.begin, HAS_LEFT_BOUND)));
}
