// The loader for i8 or u8 that is contiguous along k. It has `x_cursor` and `x_fetch` as
// load/contiguous describes them, and `x_bytes` as in load/blocks. A u8 comes out less 128.

alias X_Cursor = X_Line;
alias X_Run = X_Span;

fn x_cursor(place: Place, outer: u32) -> X_Cursor {
  return x_line(place, outer);
}

fn x_fetch(cursor: X_Cursor, k: u32) -> X_Run {
  return x_span(cursor + k);
}

fn x_bytes(run: X_Run, i: u32) -> u32 {
  return x_span_word(run, i) ^ select(128u * EACH_BYTE, 0u, X_IS_SIGNED);
}
