// Addresses a matrix with strides. A line is one row of a, or one column of b.

alias X_Line = u32;

fn x_line(place: Place, outer: u32) -> X_Line {
  // The operand's stride along the other of m and n is zero, so `outer` can stand for both.
  return x_index(place, outer, outer);
}

fn x_address(line: X_Line, k: u32) -> Address {
  return Address(line + k * x_stride_k(), true);
}
