#include "wgsl/writer.h"

#include <fmt/format.h>

#include "support/text.h"
#include "wgsl/fragments.h"
#include "wgsl/unroll.h"

namespace wgemm {

void ShaderWriter::enable(std::string_view extension) {
  const std::string line = fmt::format("enable {};\n", extension);
  if (enables_.find(line) == std::string::npos) enables_ += line;
}

void ShaderWriter::enableSubgroupMatrices(bool standardNames) {
  enable("subgroups");
  enable(standardNames ? "subgroup_matrix" : "chromium_experimental_subgroup_matrix");
  directives_ += fmt::format("diagnostic(off, {}subgroup_matrix_uniformity);\n",
                             standardNames ? "" : "chromium.");
}

void ShaderWriter::pinSubgroupSize(int size) {
  enable("subgroups");
  enable("subgroup_size_control");
  subgroupSize_ = size;
}

void ShaderWriter::constant(std::string_view name, std::int64_t value) {
  prelude_ += fmt::format("const {} = {}u;\n", name, value);
}

void ShaderWriter::flag(std::string_view name, bool value) {
  prelude_ += fmt::format("const {} = {};\n", name, value);
}

void ShaderWriter::alias(std::string_view name, std::string_view type) {
  prelude_ += fmt::format("alias {} = {};\n", name, type);
}

void ShaderWriter::accessor(std::string_view name, std::string_view type, std::string_view value) {
  prelude_ += fmt::format("fn {}() -> {} {{ return {}; }}\n", name, type, value);
}

void ShaderWriter::binding(std::size_t number, std::string_view space, std::string_view name,
                           std::string_view type) {
  prelude_ += fmt::format("@group(0) @binding({}) var<{}> {}: {};\n", number, space, name, type);
}

void ShaderWriter::structure(std::string_view name, std::string_view members) {
  prelude_ += fmt::format("struct {} {{\n{}}}\n", name, members);
}

void ShaderWriter::include(std::string_view fragment) {
  std::string_view source = fragmentSource(fragment);
  // WGSL wants directives before all declarations, so a fragment's own are lifted to the top.
  if (source.starts_with("diagnostic(")) {
    const std::size_t length = source.find('\n') + 1;
    directives_ += source.substr(0, length);
    source.remove_prefix(length);
  }
  body_ += fmt::format("\n// ---- {}\n{}", fragment, source);
}

void ShaderWriter::include(std::string_view fragment, std::string_view operand,
                           std::string_view owner) {
  body_ += fmt::format("\n// ---- {}, for {}\n", fragment, operand);
  const std::string upperOperand = upperCase(operand);
  const std::string_view source = fragmentSource(fragment);
  std::size_t copied = 0;
  for (std::size_t mark = source.find('_', 1); mark != std::string_view::npos;
       mark = source.find('_', mark + 1)) {
    const std::size_t at = mark - 1;
    if (source[at] != 'x' && source[at] != 'X') continue;
    if (at > 0 && isIdentifierCharacter(source[at - 1])) continue;
    const bool isOwners = !owner.empty() && source.substr(at).starts_with("x_data");
    body_ += source.substr(copied, at - copied);
    body_ += source[at] == 'X' ? upperOperand : isOwners ? owner : operand;
    copied = mark;
  }
  body_ += source.substr(copied);
}

void ShaderWriter::hideLoopBound(std::string_view variable, std::string_view zero) {
  body_ = wgemm::hideLoopBound(std::move(body_), variable, zero);
}

std::string ShaderWriter::finish(bool unrolled) const {
  std::string source = enables_ + directives_ + "\n" + prelude_ + body_;
  if (subgroupSize_ != 0) {
    source.insert(source.find("@workgroup_size"),
                  fmt::format("@subgroup_size({}) ", subgroupSize_));
  }
  return unrolled ? unroll(source) : source;
}

}  // namespace wgemm
