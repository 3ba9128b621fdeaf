// Turns codes into floats. A conversion is slow, so this uses the magic-number trick: a code that is
// masked, without a shift, into the mantissa of the right power of two gives that power plus the
// code, exactly.

// Gives four codes, less `zero`. Each lies in the low half of its word, `positions` bits up.
fn code_values(words: vec4u, positions: vec4u, mask: u32, zero: f32) -> vec4f {
  let power = (vec4u(127u + 23u) - positions) << vec4u(23u);
  return bitcast<vec4f>((words & (vec4u(mask) << positions)) | power) - (bitcast<vec4f>(power) + zero);
}

// An instruction can mask and merge at once, but it holds only one constant. So the mask must be in a
// register, where it stays if the compiler cannot tell its value. No k reaches 2^31.
fn hidden(mask: u32, k: u32) -> u32 {
  return mask + (k >> 31u);
}
