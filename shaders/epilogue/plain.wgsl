// Every multiply core calls `finish` with neighbouring accumulators of one row.
fn finish(place: Place, row: u32, column: u32, sums: vec4<Total>) {
  finish_run(place, row, column, sums);
}
