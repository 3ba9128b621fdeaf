// What a file's first bytes say about it.
#pragma once

#include <string>
#include <string_view>

namespace wgemm::cli {

/// Throws if the file is of a kind that people mistake for `expected`, and says which.
void refuseLookalike(std::string_view head, std::string_view expected);

/// Converts text that is marked as UTF-16, which is how Windows PowerShell saves a command's
/// output. Any other bytes are returned as they are, so a comment may be in any encoding.
std::string toUtf8(std::string_view text);

}  // namespace wgemm::cli
