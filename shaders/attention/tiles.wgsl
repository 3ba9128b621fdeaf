// Which queries a workgroup takes, and which keys they see.

// A loop with a constant bound is spared Dawn's guard against endless loops, and its two registers.
const ENDLESS = 0x7fffffffu;

// Keys count from the first of this piece of the problem. An `end` before `begin` leaves none.
struct Keys {
  begin: u32,
  end: u32,
}

// Neither bound falls from one row to the next.
fn keys_of_row(place: Place, row: u32) -> Keys {
  let count = key_count(place);
  let position = i32(query_index(place, row, 0u)) + select(0, count, ALIGNS_ENDS);
  let begin = select(0, position - i32(window_left()), HAS_LEFT_BOUND);
  let end = select(count, min(position + i32(window_right()) + 1, count), HAS_RIGHT_BOUND);
  let in_piece = vec2u(clamp(vec2i(begin, end) - i32(key_offset()), vec2i(), vec2i(i32(size_k()))));
  return Keys(in_piece.x, in_piece.y);
}

// Gives the workgroup's slice of the keys that any of its rows sees, in whole steps but for the
// last. So hidden tiles are never visited, and a short cache is still shared among the slices.
fn keys_of_tile(tile: Tile, height: u32, step: u32) -> Keys {
  // Reads along the keys, as of a mask, must start on a whole run.
  let begin = keys_of_row(tile.place, tile.row).begin / 8u * 8u;
  let end = max(keys_of_row(tile.place, min(tile.row + height, size_m()) - 1u).end, begin);
  let each = ceil_div(end - begin, slices() * step) * step;
  let first = min(begin + tile.place.slice * each, end);
  return Keys(first, min(first + each, end));
}

// The last rows go first, as under a causal mask they have the most keys.
fn query_tile_at(workgroup: u32, height: u32, width: u32) -> Tile {
  let rows = ceil_div(size_m(), height);
  let columns = ceil_div(size_n(), width);
  let number = (first_workgroup() + workgroup) / columns;
  let first_place = number / (PLACES_AT_ONCE * rows) * PLACES_AT_ONCE;
  let places = select(min(PLACES_AT_ONCE, place_count() - first_place), 1u, PLACES_AT_ONCE == 1u);
  let among = number % (PLACES_AT_ONCE * rows);
  return Tile(place_at(first_place + among % places), (rows - 1u - among / places) * height,
              (first_workgroup() + workgroup) % columns * width);
}
