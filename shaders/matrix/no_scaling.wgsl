// For inputs that the matrices hold as they are.
fn x_begin_scaling(place: Place, first: u32, invocation: u32) {}
