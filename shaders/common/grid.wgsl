// Which part of the product a workgroup computes. Workgroups are numbered along one axis, so that
// the planner can cut any product into dispatches of any length.

alias BatchVector = array<u32, BATCH_RANK>;

// A place is one matrix of the batch, and one split-K slice of its k.
struct Place {
  batch: BatchVector,
  slice: u32,
  k_begin: u32,
  k_end: u32,
}

fn place_at(number: u32) -> Place {
  var place: Place;
  place.slice = number % slices();
  place.k_begin = place.slice * slice_k();
  place.k_end = min(place.k_begin + slice_k(), size_k());
  if (HAS_LENGTH) {
    // A short k leaves the last slices empty.
    place.k_end = max(place.k_end, place.k_begin);
  }
  var rest = number / slices();
  // @unroll
  for (var i = 0u; i < BATCH_RANK; i++) {
    let size = batch_sizes()[BATCH_RANK - 1u - i];
    place.batch[BATCH_RANK - 1u - i] = rest % size;
    rest /= size;
  }
  return own_range(place);
}

fn place_count() -> u32 {
  var count = slices();
  // @unroll
  for (var i = 0u; i < BATCH_RANK; i++) {
    count *= batch_sizes()[i];
  }
  return count;
}

fn batch_offset(place: Place, strides: BatchVector) -> u32 {
  var offset = 0u;
  // @unroll
  for (var i = 0u; i < BATCH_RANK; i++) {
    offset += place.batch[i] * strides[i];
  }
  return offset;
}

fn ceil_div(count: u32, unit: u32) -> u32 {
  return (count + unit - 1u) / unit;
}

struct Tile {
  place: Place,
  row: u32,
  column: u32,
}

// Workgroups are dispatched for the largest length, so a shorter one leaves some without a tile.
fn is_spare(workgroup: u32, height: u32, width: u32) -> bool {
  return HAS_LENGTH && first_workgroup() + workgroup >=
                           place_count() * ceil_div(size_m(), height) * ceil_div(size_n(), width);
}

// This is the threadblock swizzle. Tiles are numbered down bands of this many rows, so that the
// workgroups in flight share both operands in the cache.
const BAND = 8u;

fn tile_at(workgroup: u32, height: u32, width: u32) -> Tile {
  // The phases of a transposed convolution read the same patches and write between each other, so
  // those of one tile run together.
  let together = select(1u, batch_sizes()[BATCH_RANK - 1u] * slices(), HAS_PHASES);
  let turn = (first_workgroup() + workgroup) % together;
  let number = (first_workgroup() + workgroup) / together;
  let rows = ceil_div(size_m(), height);
  let columns = ceil_div(size_n(), width);
  let tile = number % (rows * columns);
  let band_start = tile / (BAND * columns) * BAND;
  let band_rows = select(min(BAND, rows - band_start), BAND, rows % BAND == 0u);
  let in_band = tile % (BAND * columns);
  return Tile(place_at(number / (rows * columns) * together + turn),
              (band_start + in_band % band_rows) * height, in_band / band_rows * width);
}
