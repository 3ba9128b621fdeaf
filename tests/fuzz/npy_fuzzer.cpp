#include "arrays.h"

void wgemm::fuzz::tryInput(std::string_view input) {
  const std::string_view head = input.substr(0, cli::kMaxNpyHeaderBytes);
  checkArray(cli::parseNpyHeader(asBytes(head), std::ssize(input)), input);
}
