#include "files/input.h"

#include "files/plain_file.h"
#include "support/names.h"

namespace wgemm::cli {

ArrayFile::ArrayFile(const std::string& operand, Role role)
    : operand_(operand), role_(role), array_(locateArray(operand)) {
  StoredArray& stored = array_.stored;
  // ggml leaves out the outer axes of size 1, so weights of a single row have one axis.
  if (role == Role::weights && stored.isGguf && stored.shape.size() == 1)
    stored.shape.insert(stored.shape.begin(), 1);
  if (!stored.blockFormat) return;
  if (role != Role::weights && role != Role::codes) {
    failInvalid("{}: it holds {} blocks, which only the B of `wgemm matmul` takes", operand,
                nameOf(*stored.blockFormat));
  }
  role_ = Role::codes;
}

HostTensor ArrayFile::describe() const {
  return {
      namingFile(operand_, [&] { return decodedType(stored().type, role_); }), {}, stored().shape};
}

HostArray ArrayFile::load() const {
  HostArray array = namingFile(operand_, [&] {
    return decode(stored(), readRange(array_.path, stored().dataOffset, stored().dataBytes()),
                  role_);
  });
  if (isConverted(stored().type, role_)) {
    const bool isBoolean = role_ == Role::mask && array.dtype == DType::u8;
    fmt::print(stderr, "note: {}: converted from {} to {}\n", operand_, stored().type.name(),
               isBoolean ? "bool" : nameOf(array.dtype));
  }
  return array;
}

std::string readText(const std::string& path) {
  return namingFile(path, [&] { return readUtf8(path); });
}

}  // namespace wgemm::cli
