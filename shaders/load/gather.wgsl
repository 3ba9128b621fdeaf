// The loader for runs that are not contiguous: each element has an address of its own.
// load/contiguous describes the functions.

const X_CURSOR_LINES = select(X_RUN, 1u, X_ALONG_K);

alias X_Cursor = array<X_Line, X_CURSOR_LINES>;

struct X_Run {
  words: array<u32, X_RUN>,
  addresses: array<Address, X_RUN>,
}

fn x_cursor(place: Place, outer: u32) -> X_Cursor {
  var cursor: X_Cursor;
  // @unroll
  for (var i = 0u; i < X_CURSOR_LINES; i++) {
    cursor[i] = x_line(place, outer + i);
  }
  return cursor;
}

fn x_fetch(cursor: X_Cursor, k: u32) -> X_Run {
  var run: X_Run;
  // @unroll
  for (var i = 0u; i < X_RUN; i++) {
    let address = x_address(cursor[i % X_CURSOR_LINES], k + select(0u, i, X_ALONG_K));
    run.words[i] = x_word(address.index / X_PER_WORD);
    run.addresses[i] = address;
  }
  return run;
}

fn x_quad(run: X_Run, i: u32) -> vec4f {
  var quad: vec4f;
  var inside: vec4<bool>;
  // @unroll
  for (var j = 0u; j < 4u; j++) {
    let address = run.addresses[4u * i + j];
    let word = select(0u, run.words[4u * i + j], address.inside);
    quad[j] = x_decode(word, address.index % X_PER_WORD);
    inside[j] = address.inside;
  }
  return x_input(quad, inside);
}

fn x_halves(run: X_Run, i: u32) -> vec4u {
  return vec4u(to_halves(x_quad(run, 2u * i)), to_halves(x_quad(run, 2u * i + 1u)));
}

fn x_element(cursor: X_Cursor, k: u32) -> f32 {
  let address = x_address(cursor[0], k);
  let value = select(0.0, x_value(address.index), address.inside);
  return x_input(vec4f(value), vec4(address.inside)).x;
}
