// load/bytes for any stride along k.

alias X_Cursor = X_Line;

struct X_Run {
  words: array<u32, X_RUN>,
  first: u32,
}

fn x_cursor(place: Place, outer: u32) -> X_Cursor {
  return x_line(place, outer);
}

fn x_fetch(cursor: X_Cursor, k: u32) -> X_Run {
  var run: X_Run;
  run.first = x_address(cursor, k).index;
  // @unroll
  for (var i = 0u; i < X_RUN; i++) {
    run.words[i] = x_word((run.first + i * x_stride_k()) / 4u);
  }
  return run;
}

fn x_bytes(run: X_Run, i: u32) -> u32 {
  var bytes = 0u;
  // @unroll
  for (var j = 0u; j < 4u; j++) {
    let shift = (run.first + (4u * i + j) * x_stride_k()) % 4u * 8u;
    bytes |= ((run.words[4u * i + j] >> shift) & 255u) << (8u * j);
  }
  return bytes ^ select(128u * EACH_BYTE, 0u, X_IS_SIGNED);
}
