#include <sstream>

#include "arrays.h"
#include "files/ggml_types.h"
#include "files/gguf.h"

void wgemm::fuzz::tryInput(std::string_view input) {
  std::istringstream file{std::string(input)};
  for (const cli::GgufTensor& tensor : cli::parseGgufHeader(file, std::ssize(input)).tensors) {
    require(tensor.dataOffset >= 0 && tensor.dataOffset <= std::ssize(input));
    if (cli::readableGgmlType(tensor.type)) checkArray(tensor.stored(), input);
  }
}
