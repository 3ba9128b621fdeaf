#include "fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wgemm;
  try {
    fuzz::tryInput({reinterpret_cast<const char*>(data), size});
  } catch (const Error& error) {
    fuzz::require(error.code() != ErrorCode::internal && *error.what() != '\0', error.what());
  }
  return 0;
}
