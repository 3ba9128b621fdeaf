#include "gemm/unused_settings.h"

#include "support/names.h"

namespace wgemm {

std::string UnusedSetting::warning(std::string_view spelling) const {
  return fmt::format("{} has no effect, as {}", spelling.empty() ? name : spelling, reason);
}

std::vector<UnusedSetting> unusedSettings(const Epilogue& epilogue) {
  const Epilogue defaults;
  std::vector<UnusedSetting> unused;
  // In BLAS a beta of 0 says that there is no addend, so that one does what it was meant to.
  if (!epilogue.addend && epilogue.beta != 0) {
    unused.push_back({"beta", "there is no addend", epilogue.beta == defaults.beta});
  }
  const Activation input = epilogue.inputActivation;
  const auto onlyFor = [&](Activation reader, std::string_view name, float Epilogue::* field) {
    const bool hasOwn = reader == Activation::leakyRelu && epilogue.inputSlope;
    if (epilogue.activation == reader || (input == reader && !hasOwn)) return;
    unused.push_back(
        {name,
         fmt::format("the activation is {}, not {}", nameOf(epilogue.activation), nameOf(reader)),
         epilogue.*field == defaults.*field});
  };
  onlyFor(Activation::leakyRelu, "slope", &Epilogue::slope);
  onlyFor(Activation::clip, "clipMin", &Epilogue::clipMin);
  onlyFor(Activation::clip, "clipMax", &Epilogue::clipMax);
  if (epilogue.inputSlope && input != Activation::leakyRelu) {
    unused.push_back(
        {"inputSlope", fmt::format("the input's activation is {}, not leaky-relu", nameOf(input))});
  }
  return unused;
}

}  // namespace wgemm
