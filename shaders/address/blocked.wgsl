// Addresses packed weights that lie in blocks of 16 lines by 16 steps of k. The blocks of 16 lines
// follow each other along k, in the memory that those lines would take as rows.
//
// In a block, line 4q + i is the (4i + q)th. So four threads with four lines each read a whole cache
// line at a time.
//
// BLOCKED_SIDES is 2 if the columns of gates and of values alternate, and lie in blocks of their own.

alias X_Line = u32;

// Counts the lines that come before this one in the blocks.
fn x_position(outer: u32) -> u32 {
  let line = outer / BLOCKED_SIDES;
  return (line / 16u * BLOCKED_SIDES + outer % BLOCKED_SIDES) * 16u + line % 4u * 4u + line % 16u / 4u;
}

// The index of the line at this position.
fn x_line_at(place: Place, position: u32) -> X_Line {
  let block = position / 16u;
  let first = block / BLOCKED_SIDES * BLOCKED_SIDES * 16u + block % BLOCKED_SIDES;
  return x_index(place, first, first) + position % 16u * 16u;
}

fn x_line(place: Place, outer: u32) -> X_Line {
  return x_line_at(place, x_position(outer));
}

fn x_address(line: X_Line, k: u32) -> Address {
  return Address(line + k / 16u * 256u + k % 16u, true);
}
