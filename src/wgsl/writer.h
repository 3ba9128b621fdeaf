// Writes a shader as a prelude of declarations, followed by fragments from shaders/.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wgemm {

class ShaderWriter {
 public:
  void enable(std::string_view extension);
  /// Also turns off their uniformity analysis, which refuses offsets that come from `subgroup_id`.
  void enableSubgroupMatrices(bool standardNames);
  /// Gives the entry point a `@subgroup_size`, which needs the feature subgroup-size-control.
  void pinSubgroupSize(int size);
  void constant(std::string_view name, std::int64_t value);
  void flag(std::string_view name, bool value);
  void alias(std::string_view name, std::string_view type);
  /// A function of no arguments that returns `value`.
  void accessor(std::string_view name, std::string_view type, std::string_view value);
  void binding(std::size_t number, std::string_view space, std::string_view name,
               std::string_view type);
  /// A struct whose members are all u32; `members` is what goes between its braces.
  void structure(std::string_view name, std::string_view members);

  void include(std::string_view fragment);

  /// WGSL has no generics, so a fragment that serves several operands calls its operand x: in a
  /// copy for "a", names that begin with `x_` or `X_` begin with `a_` or `A_`. `x_data` is named
  /// after `owner` instead, if operands share a binding.
  void include(std::string_view fragment, std::string_view operand, std::string_view owner = {});

  /// Applies the function of that name in unroll.h to the fragments so far.
  void hideLoopBound(std::string_view variable, std::string_view zero);

  [[nodiscard]] std::string finish(bool unrolled) const;

 private:
  std::string enables_, directives_, prelude_, body_;
  int subgroupSize_ = 0;
};

}  // namespace wgemm
