#include "files/json_text.h"

#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "support/fail.h"

namespace wgemm::cli {

nlohmann::json parseShallowJson(std::string_view text, std::string_view what) {
  int depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      inString = !inString;
    } else if (inString) {
      if (letter == '\\') ++i;
    } else if (letter == '[' || letter == '{') {
      if (++depth > kMaxJsonDepth)
        failInvalid("{} nests over {} levels deep, which is the limit", what, kMaxJsonDepth);
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return parseJson(text, what);
}

}  // namespace wgemm::cli
