#include "files/encoding.h"

#include <array>

#include "files/stored_array.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

void appendUtf8(std::string& text, std::uint64_t point) {
  constexpr std::array<std::uint64_t, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
  std::size_t tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeads[tail] | point >> 6 * tail);
  while (tail-- > 0) text += static_cast<char>(0x80 | (point >> 6 * tail & 0x3f));
}

}  // namespace

void refuseLookalike(std::string_view head, std::string_view expected) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kKinds{
      {{"PK\3\4", "a zip archive, as .npz and PyTorch files are"},
       {"\x80", "a Python pickle"},
       {"\x93NUMPY", "a .npy file, which has one array and no names"},
       {"version https://git-lfs", "a Git LFS pointer, without its data"}}};
  if (head.empty()) failInvalid("it is empty; expected {}", expected);
  for (const auto& [start, kind] : kKinds) {
    if (head.starts_with(start)) failInvalid("it is {}; expected {}", kind, expected);
  }
}

std::string toUtf8(std::string_view text) {
  const bool bigEndian = text.starts_with("\xfe\xff");
  if (!bigEndian && !text.starts_with("\xff\xfe")) return std::string(text);
  const auto bytes = std::as_bytes(std::span(text));
  std::size_t at = 2;
  const auto nextUnit = [&] {
    if (bytes.size() - at < 2) failInvalid("it is cut short, inside a character of UTF-16");
    return readUnsigned(bytes.subspan(std::exchange(at, at + 2), 2), bigEndian);
  };
  std::string result;
  while (at < bytes.size()) {
    const std::uint64_t unit = nextUnit();
    const bool isPair = unit >= 0xd800 && unit < 0xdc00;
    appendUtf8(result, isPair ? 0x10000 + ((unit & 0x3ff) << 10 | (nextUnit() & 0x3ff)) : unit);
  }
  return result;
}

}  // namespace wgemm::cli
