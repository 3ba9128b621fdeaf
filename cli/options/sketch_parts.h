// What the sketches of all operations are made of.
#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>

#include "options/settings.h"
#include "options/sketch.h"
#include "options/spelling.h"

namespace wgemm::cli::sketching {

/// A size as the problem declares it, and as it is in this case.
struct Size {
  Size(std::int64_t fixed) : dim(fixed), actual(fixed) {}
  Size(Dim declared, std::int64_t size) : dim(declared), actual(size) {}

  Dim dim;
  std::int64_t actual;
};
using Sizes = std::vector<Size>;

/// Notes the operand in `result`, and returns it as the problem declares it.
inline Tensor addOperand(Case& result, Slot slot, DType dtype, const Sizes& sizes) {
  Tensor tensor{.dtype = dtype};
  result.operands[slot] = {dtype, {}, {}};
  for (const Size& size : sizes) {
    tensor.shape.push_back(size.dim);
    result.operands[slot].shape.push_back(size.actual);
  }
  return tensor;
}

/// What every kind of problem takes.
struct CommonSketch {
  /// `otherType` is the option for the type of the operands after the first.
  void addFloatTypes(const Command& command, const std::string& otherType,
                     const std::string& otherTypeHelp) {
    command.option("--dtype", "f32|f16|bf16", "The operands' type (default f32)",
                   into(dtype, parseDType));
    command.option(otherType, "f32|f16|bf16", otherTypeHelp, into(bDType, parseDType));
  }

  void addVarying(const Command& command, Names axes) {
    command.option("--vary", "NAME[=MAX],...",
                   fmt::format("Sizes to leave until run time: {}", fmt::join(axes, ", ")),
                   [this, axes](std::string_view field, const std::string& text) {
                     readVarying(field, text, axes);
                   });
  }

  void readVarying(std::string_view field, std::string_view text, Names axes) {
    for (std::size_t start = 0; start <= text.size();) {
      const std::string_view item = text.substr(start, text.find(',', start) - start);
      const std::size_t equals = item.find('=');
      largest[axes[parseChoice(field, item.substr(0, equals), axes)]] =
          equals == std::string_view::npos ? 0 : parseInteger(field, item.substr(equals + 1), 1);
      start += item.size() + 1;
    }
  }

  [[nodiscard]] Size size(std::string_view axis, std::int64_t actual) const {
    const auto found = largest.find(axis);
    if (found == largest.end()) return actual;
    if (found->second != 0 && found->second < actual) {
      failInvalid("--vary has {}={}; expected at least its size here, {}", axis, found->second,
                  actual);
    }
    return {upTo(std::max(found->second, actual)), actual};
  }

  [[nodiscard]] std::string types() const {
    if (bDType.value_or(dtype) == dtype) return std::string(nameOf(dtype));
    return fmt::format("{} by {}", nameOf(dtype), nameOf(bDType.value_or(dtype)));
  }

  DType dtype = DType::f32;
  std::optional<DType> bDType;
  GivenOptions given;
  std::map<std::string_view, std::int64_t> largest;  ///< Of each axis that varies; 0 if not given.
};

struct ProductSketch : CommonSketch {
  void addEpilogueFlags(const Command& command) {
    command.flag("--bias", has.bias, "Add a bias");
    command.flag("--add", has.addend, "Add a tensor as large as the product");
    command.flag("--channel-scale", has.channelScale, "Scale each column or channel");
    command.flag("--slopes", has.slopes, "Have a slope for each; --activation prelu implies it");
    command.flag("--multiply", has.multiplier, "Multiply the activation's result by a tensor");
    command.flag("--residual", has.residual, "Add a tensor after that");
  }

  /// Gives `epilogue` the operands that the flags ask for. `sizesOf(slot)` is called for those that
  /// have a value for each output.
  void addTerms(Case& result, Epilogue& epilogue, DType type, const Size& channels,
                const auto& sizesOf) const {
    const auto add = [&](Slot slot, const Sizes& sizes) {
      return addOperand(result, slot, type, sizes);
    };
    if (has.bias) epilogue.bias = add(Slot::bias, {channels});
    if (has.channelScale) epilogue.channelScale = add(Slot::channelScale, {channels});
    if (has.slopes || epilogue.activation == Activation::prelu)
      epilogue.slopes = add(Slot::slopes, {channels});
    if (has.addend) epilogue.addend = add(Slot::addend, sizesOf(Slot::addend));
    if (has.multiplier) epilogue.multiplier = add(Slot::multiplier, sizesOf(Slot::multiplier));
    if (has.residual) epilogue.residual = add(Slot::residual, sizesOf(Slot::residual));
  }

  Operands<bool> has;
};

template <class Kind>
void addSketch(const Command& command, Sketch& sketch) {
  const auto kind = std::make_shared<Kind>();
  kind->addOptions(command);
  const auto describe = [kind](const DeviceCaps& caps) {
    Case sketched = kind->describe(caps);
    std::ranges::move(unusedOptions(sketched.problem, kind->given),
                      std::back_inserter(sketched.warnings));
    return sketched;
  };
  command.onRun([describe, &sketch] { sketch = describe; });
}

/// Each gives `command` the options of its operation.
void addMatmul(const Command& command, Sketch& sketch);
void addIntegerMatmul(const Command& command, Sketch& sketch);
void addConv1d(const Command& command, Sketch& sketch);
void addConv2d(const Command& command, Sketch& sketch);
void addConvTranspose(const Command& command, Sketch& sketch);
void addAttention(const Command& command, Sketch& sketch);

}  // namespace wgemm::cli::sketching
