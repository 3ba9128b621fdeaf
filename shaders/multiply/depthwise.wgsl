// A depthwise convolution has one input channel in each group, so there is no product to tile. m is
// one row of pixels and n the channels. A thread computes STRIP neighbouring pixels of four
// channels, whose patches overlap, so the compiler reads each input once.

var<private> sums: array<vec4f, STRIP>;

fn multiply_tap(patch_corner: A_Line, weights: B_Line, tap: Tap) {
  if (UNEVEN_PHASES && any(vec2u(tap.row, tap.column) >= patch_corner.taps)) {
    return;
  }
  let weight = b_quad_at(b_index_of_tap(weights, tap));
  // @unroll
  for (var i = 0u; i < STRIP; i++) {
    let address = a_address_in_patch(patch_corner, tap.row * ROW_DILATION,
                                     i * COLUMN_STRIDE + tap.column * COLUMN_DILATION, 0u);
    let values = select(vec4f(), a_quad_at(address.index), address.inside);
    sums[i] = fma(a_input(values, vec4(address.inside)), weight, sums[i]);
  }
}

fn multiply_row(patch_corner: A_Line, weights: B_Line, tap_row: u32) {
  // @unroll if UNROLL_TAPS
  for (var tap = 0u; tap < COLUMN_TAPS; tap++) {
    multiply_tap(patch_corner, weights, Tap(tap_row, tap, 0u));
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let number = (first_workgroup() + workgroup.x) * THREADS + thread;
  let strips = ceil_div(size_m(), STRIP);
  let quads = ceil_div(size_n(), 4u);
  if (number / (strips * quads) >= place_count()) {
    return;
  }
  // Neighbouring threads follow the image's contiguous axis, so that their reads coalesce.
  let place = place_at(number / (strips * quads));
  let pixel = select(number % strips, number / quads % strips, CHANNELS_CONTIGUOUS) * STRIP;
  let channel = select(number / strips % quads, number % quads, CHANNELS_CONTIGUOUS) * 4u;

  let patch_corner = a_line_at(place, pixel, channel);
  let weights = b_line(place, channel);
  // @unroll if UNROLL_TAPS
  for (var tap_row = 0u; tap_row < ROW_TAPS; tap_row++) {
    multiply_row(patch_corner, weights, tap_row);
  }
  // @unroll
  for (var i = 0u; i < STRIP; i++) {
    finish(place, pixel + i, channel, sums[i]);
  }
}
