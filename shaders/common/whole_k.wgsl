// Stands in for the function of address/uneven_taps, where every place has all of k.
fn own_range(place: Place) -> Place {
  return place;
}
