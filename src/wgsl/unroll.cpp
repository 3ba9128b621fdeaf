#include "wgsl/unroll.h"

#include <algorithm>
#include <span>
#include <vector>

#include "support/fail.h"
#include "support/text.h"
#include "wgsl/constants.h"

namespace wgemm {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::string_view kMarker = "// @unroll";

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(' '), line.size()));
}

struct Header {
  std::string_view indent, variable, count;
};

Header parseHeader(std::string_view line) {
  constexpr std::string_view kStart = "for (var ";
  const std::string_view text = unindented(line);
  const std::string_view rest = text.substr(std::min(kStart.size(), text.size()));
  const std::string_view variable = rest.substr(0, rest.find(' '));
  const std::string before = fmt::format("{0}{1} = 0u; {1} < ", kStart, variable);
  const std::string after = fmt::format("; {}++) {{", variable);
  if (text.size() <= before.size() + after.size() || !text.starts_with(before) ||
      !text.ends_with(after)) {
    fail(ErrorCode::internal, "cannot unroll `{}`; expected `for (var i = 0u; i < N; i++) {{`",
         text);
  }
  return {line.substr(0, line.size() - text.size()), variable,
          text.substr(before.size(), text.size() - before.size() - after.size())};
}

/// The lines after the header, up to the one that closes its brace.
Lines bodyOf(Lines loop) {
  std::ptrdiff_t depth = 0;
  for (std::size_t line = 0; line < loop.size(); ++line) {
    const std::string_view code = loop[line].substr(0, loop[line].find("//"));
    // In an unrolled block these would act on an enclosing loop.
    if (code.find("break;") != std::string_view::npos ||
        code.find("continue;") != std::string_view::npos) {
      fail(ErrorCode::internal, "cannot unroll a loop with `{}`", unindented(code));
    }
    depth += std::ranges::count(code, '{') - std::ranges::count(code, '}');
    if (depth <= 0 && line > 0) return loop.subspan(1, line - 1);
  }
  fail(ErrorCode::internal, "cannot unroll `{}`: it is never closed", unindented(loop[0]));
}

std::string expand(Lines lines, const Constants& constants, int depth) {
  if (depth > kMaxUnrollDepth) {
    fail(ErrorCode::limitExceeded, "unrolled loops nest deeper than {}", kMaxUnrollDepth);
  }
  std::string text;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const std::string_view trimmed = unindented(lines[line]);
    if (!trimmed.starts_with(kMarker) || line + 1 == lines.size()) {
      text.append(lines[line]).push_back('\n');
      continue;
    }
    const std::string_view condition = trimmed.substr(kMarker.size());
    if (condition.starts_with(" if ") && constants.evaluate(condition.substr(4)) == 0) continue;

    const Header header = parseHeader(lines[line + 1]);
    const Lines body = bodyOf(lines.subspan(line + 1));
    const std::string expanded = expand(body, constants, depth + 1);
    const std::int64_t count = constants.evaluate(header.count);
    for (std::int64_t index = 0; index < count; ++index) {
      text.append(header.indent).append("{ const ").append(header.variable).append(" = ");
      text.append(fmt::format_int(index).c_str()).append("u;\n").append(expanded);
      text.append(header.indent).append("}\n");
      if (text.size() > kMaxUnrolledBytes) {
        fail(ErrorCode::limitExceeded, "the unrolled shader is over the limit of {} bytes",
             kMaxUnrolledBytes);
      }
    }
    line += body.size() + 2;
  }
  return text;
}

}  // namespace

std::string unroll(std::string_view source) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = source; !rest.empty();) lines.push_back(takeUntil(rest, '\n'));
  return expand(lines, Constants(source), 0);
}

std::string hideLoopBound(std::string source, std::string_view variable, std::string_view zero) {
  for (std::size_t mark = source.find(kMarker); mark != std::string::npos;
       mark = source.find(kMarker, mark + 1)) {
    std::string_view rest = std::string_view(source).substr(mark);
    takeUntil(rest, '\n');
    const Header header = parseHeader(takeUntil(rest, '\n'));
    if (header.variable != variable) continue;
    const auto countAt = static_cast<std::size_t>(header.count.data() - source.data());
    return source.replace(mark, countAt - mark,
                          fmt::format("for (var {0} = 0u; {0} < {1} + ", variable, zero));
  }
  fail(ErrorCode::internal, "no marked loop has the variable `{}`", variable);
}

}  // namespace wgemm
