#include "options/settings.h"

#include "api/operations.h"
#include "options/spelling.h"

namespace wgemm::cli {
namespace {

void addEpilogue(const Command& command, Epilogue& epilogue, GivenOptions& given) {
  const auto addNumber = [&](const std::string& option, std::string_view name, float& target,
                             const std::string& help) {
    command.option(option, "X", help,
                   [name, &target, &given](std::string_view field, const std::string& text) {
                     target = parseFloat(field, text);
                     given[name] = field;
                   });
  };
  addNumber("--alpha", "alpha", epilogue.alpha, "Multiplies the product (default 1)");
  addNumber("--beta", "beta", epilogue.beta, "Multiplies the addend (default 1)");
  command.option("--activation", "NAME", fmt::format("{}", fmt::join(kActivationNames, ", ")),
                 into(epilogue.activation, parseEnum<Activation>));
  addNumber("--slope", "slope", epilogue.slope, "Of leaky-relu below zero (default 0.01)");
  addNumber("--clip-min", "clipMin", epilogue.clipMin, "The lower bound of clip (default 0)");
  addNumber("--clip-max", "clipMax", epilogue.clipMax, "The upper bound of clip (default 6)");
}

template <class Operation>
void addTypeSettings(const Command& command, Operation& operation) {
  command.option("--out-dtype", "f32|f16", "The result's type (default: the first operand's)",
                 into(operation.out.dtype, parseDType));
  command.flag("--f16-inputs", operation.precision.f16Inputs,
               "Allow f32 inputs to be rounded to f16");
}

template <class Operation>
void addProductSettings(const Command& command, Operation& operation, GivenOptions& given) {
  addEpilogue(command, operation.epilogue, given);
  command.flag("--constant", operation.constantB, "Pack the second operand first, as for weights");
  addTypeSettings(command, operation);
  command.flag("--f16-sums", operation.precision.f16Sums, "Allow sums to be kept in f16");
}

}  // namespace

void addSettings(const Command& command, Matmul& matmul, GivenOptions& given) {
  command.flag("--trans-a", matmul.transA, "A's last two axes are [K, M]");
  command.flag("--trans-b", matmul.transB, "B's last two axes are [N, K]");
  addProductSettings(command, matmul, given);
}

void addSettings(const Command& command, Conv2d& conv, GivenOptions& given) {
  command.option("--layout", fmt::format("{}", fmt::join(kLayoutNames, "|")),
                 "Of the images and the result (default nchw)",
                 into(conv.layout, parseEnum<Layout>));
  command.option("--filter-layout", "NAME",
                 fmt::format("{} (default: oihw with nchw, ohwi with nhwc)",
                             fmt::join(kFilterLayoutNames, ", ")),
                 into(conv.filterLayout, parseEnum<FilterLayout>));
  command.option("--stride", "H,W", "The step between windows (default 1)",
                 into(conv.stride, parsePair));
  command.option("--dilation", "H,W", "The step between taps (default 1)",
                 into(conv.dilation, parsePair));
  command.option("--pad", "PADS",
                 fmt::format("TOP,LEFT,BOTTOM,RIGHT, or one of {} (default 0)",
                             fmt::join(kAutoPaddingNames, ", ")),
                 [&conv](std::string_view field, const std::string& text) {
                   parsePadding(field, text, conv);
                 });
  command.option("--groups", "G", "Groups of channels (default 1)",
                 into(conv.groups, parseInteger, 1));
  addProductSettings(command, conv, given);
}

void addSettings(const Command& command, Attention& attention, GivenOptions& given) {
  command.option("--scale", "X", "Multiplies the scores (default: 1 / sqrt(D))",
                 into(attention.scale, parseFloat));
  command.flag("--causal", attention.causal, "A query sees no key after its own position");
  command.option("--query-offset", "N",
                 "The first query's position (default: the last query stands on the last key)",
                 [&attention, &given](std::string_view field, const std::string& text) {
                   attention.queryOffset = parseInteger(field, text, -kMaxInteger);
                   given["queryOffset"] = field;
                 });
  command.option("--window", "LEFT,RIGHT", "How far a query sees to each side; -1 is no bound",
                 into(attention.window, parseWindow));
  command.option("--softcap", "X", "Turns each scaled score s into X * tanh(s / X)",
                 into(attention.softcap, parseFloat));
  addTypeSettings(command, attention);
  command.flag("--f16-sums", attention.precision.f16Sums, "No effect: attention's sums are f32");
}

std::vector<std::string> unusedOptions(const AnyProblem& problem, const GivenOptions& given) {
  // These are listed only when they have been set.
  static const std::map<std::string_view, std::string_view> kFlagsOfParts{
      {"precision.f16Sums", "--f16-sums"}, {"window[1]", "the right side of --window"}};
  std::vector<std::string> warnings;
  for (const UnusedSetting& setting : unusedSettings(problem)) {
    const auto option = given.find(setting.name);
    if (option != given.end()) {
      warnings.push_back(setting.warning(option->second));
    } else if (const auto flag = kFlagsOfParts.find(setting.name); flag != kFlagsOfParts.end()) {
      warnings.push_back(setting.warning(flag->second));
    }
  }
  return warnings;
}

void addKernelOption(const Command& command, Options& options) {
  command.option("--kernel", "NAME",
                 "Force a family, and any of its settings: tiled, tiled:split=2",
                 into(options.kernel, parseKernel));
}

void addJsonFlag(const Command& command, bool& json) { command.flag("--json", json, "Print JSON"); }

}  // namespace wgemm::cli
