#include "arrays.h"
#include "files/safetensors.h"

void wgemm::fuzz::tryInput(std::string_view input) {
  if (input.starts_with("{\"")) {
    require(!cli::shardHolding(input, "w").starts_with('/'));
    return;
  }
  checkArray(cli::parseSafetensorsHeader(asBytes(input), std::ssize(input), "w"), input);
}
