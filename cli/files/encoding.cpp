#include "files/encoding.h"

#include <array>
#include <filesystem>

#include "files/stored_array.h"
#include "support/fail.h"
#include "support/text.h"

namespace wgemm::cli {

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
  // A byte order mark and blank lines may come first.
  const std::string text = lowerCase(
      head.substr(std::min(head.find_first_not_of("\xef\xbb\xbf \t\r\n"), head.size()), 16));
  if (text.starts_with("<!doctype html") || text.starts_with("<html"))
    failInvalid("it is an HTML page, as a download from the wrong link is; expected {}", expected);
}

std::string toUtf8(std::string_view text) {
  const bool bigEndian = text.starts_with("\xfe\xff");
  if (!bigEndian && !text.starts_with("\xff\xfe")) return std::string(text);
  if (text.size() % 2 != 0) failInvalid("it is cut short, inside a character of UTF-16");
  std::u16string units;
  for (std::size_t at = 2; at < text.size(); at += 2) {
    units += static_cast<char16_t>(
        readUnsigned(std::as_bytes(std::span(text)).subspan(at, 2), bigEndian));
  }
  try {
    // A path is the standard library's only converter of Unicode that is not deprecated.
    const std::u8string utf8 = std::filesystem::path(units).u8string();
    return {utf8.begin(), utf8.end()};
  } catch (const std::runtime_error&) {
    failInvalid("it is cut short or damaged: its UTF-16 has half of a surrogate pair");
  }
}

}  // namespace wgemm::cli
