#include "arrays.h"
#include "files/safetensors.h"

void wgemm::fuzz::tryInput(std::string_view input) {
  checkArray(cli::parseSafetensorsHeader(asBytes(input), std::ssize(input), "w"), input);
}
