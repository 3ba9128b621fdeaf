#include "options/settings.h"

#include "api/operations.h"
#include "options/spelling.h"

namespace wgemm::cli {
namespace {

void addEpilogue(const Command& command, Epilogue& epilogue, GivenOptions& given) {
  const auto addNumber = [&](const std::string& option, std::string_view name, auto& target,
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
  command.option("--input-activation", "NAME", "Is applied to the first operand; any but prelu",
                 into(epilogue.inputActivation, parseEnum<Activation>));
  addNumber("--input-slope", "inputSlope", epilogue.inputSlope,
            "Of leaky-relu on the input (default: --slope)");
}

template <class Operation>
void addTypeSettings(const Command& command, Operation& operation) {
  command.option("--out-dtype", "f32|f16|bf16",
                 "The result's type (default: the first operand's, or f32 for a file of bf16)",
                 into(operation.out.dtype, parseDType));
  command.flag("--f16-inputs", operation.precision.f16Inputs,
               "Allow f32 and bf16 inputs to be rounded to f16");
  command.flag("--int8-inputs", operation.precision.int8Inputs,
               std::same_as<Operation, Matmul>
                   ? "Allow A to be rounded to 8 bits, against quantized weights"
                   : "No effect: only matmul has quantized weights");
}

void addConstantFlag(const Command& command, bool& constant) {
  command.flag("--constant", constant, "Pack the second operand first, as for weights");
}

template <class Operation>
void addProductSettings(const Command& command, Operation& operation, GivenOptions& given) {
  addEpilogue(command, operation.epilogue, given);
  addConstantFlag(command, operation.constantB);
  addTypeSettings(command, operation);
  command.flag("--f16-sums", operation.precision.f16Sums, "Allow sums to be kept in f16");
  command.flag("--split-f32", operation.precision.splitF32,
               "Allow f32 inputs to be split into f16 halves, for the tensor cores");
  command.flag("--winograd", operation.precision.winograd,
               std::same_as<Operation, Conv2d>
                   ? "Allow Winograd's algorithm, for 3x3 filters of stride 1"
                   : "No effect: it is for conv2d");
}

void addMatrixLayouts(const Command& command, Matmul& matmul) {
  command.flag("--trans-a", matmul.transA, "A's last two axes are [K, M]");
  command.flag("--trans-b", matmul.transB, "B's last two axes are [N, K]");
  command.option(
      "--gated", "halves|interleaved",
      "Give activation(gate) * up; the gates are B's first N / 2 columns, or its even ones",
      into(matmul.gated, parseEnum<Gating>));
  command.option("--rows-per-buffer", "N", "B lies in several buffers, each with N of its rows",
                 into(matmul.rowsPerBuffer, parseInteger, 0));
}

template <class Conv>
void addLayouts(const Command& command, Conv& conv) {
  constexpr bool kIsTransposed = std::same_as<Conv, ConvTranspose>;
  command.option("--layout", fmt::format("{}", fmt::join(kLayoutNames, "|")),
                 fmt::format("Of the input and the result (default nchw){}",
                             std::same_as<Conv, Conv2d> ? "" : "; one dimension has no h"),
                 into(conv.layout, parseLayout));
  command.option("--filter-layout", "NAME",
                 kIsTransposed
                     ? fmt::format("{} (default iohw)", fmt::join(kFilterLayoutNames, ", "))
                     : "oihw, ohwi, hwio (default: oihw with nchw, ohwi with nhwc)",
                 into(conv.filterLayout, parseFilterLayout));
}

void addPadding(const Command& command, auto& conv, std::string_view form) {
  command.option(
      "--pad", "PADS",
      fmt::format("{}, or one of {} (default 0)", form, fmt::join(kAutoPaddingNames, ", ")),
      [&conv](std::string_view field, const std::string& text) {
        parsePadding(field, text, conv);
      });
}

void addGroups(const Command& command, auto& conv, GivenOptions& given) {
  command.option("--groups", "G", "Groups of channels (default 1)",
                 into(conv.groups, parseInteger, 1));
  addProductSettings(command, conv, given);
}

bool hasIdleInt8Inputs(const AnyProblem& problem) {
  const auto* matmul = std::get_if<Matmul>(&problem);
  if (matmul != nullptr && (matmul->quantization || matmul->blockFormat)) return false;
  return std::visit([](const auto& op) { return op.precision.int8Inputs; }, problem);
}

}  // namespace

void addSettings(const Command& command, Matmul& matmul, GivenOptions& given) {
  addMatrixLayouts(command, matmul);
  command.option(
      "--format", "NAME",
      fmt::format("B is N rows of GGUF's blocks: {}", fmt::join(kBlockFormatNames, ", ")),
      into(matmul.blockFormat, parseEnum<BlockFormat>));
  addProductSettings(command, matmul, given);
}

void addIntegerSettings(const Command& command, Matmul& matmul, GivenOptions& given) {
  addMatrixLayouts(command, matmul);
  addEpilogue(command, matmul.epilogue, given);
  addConstantFlag(command, matmul.constantB);
  command.option("--out-dtype", "i32|f32|f16|bf16",
                 "The result's type (default: i32, or f32 with a scale)",
                 into(matmul.out.dtype, parseSumDType));
}

void addSettings(const Command& command, Conv1d& conv, GivenOptions& given) {
  addLayouts(command, conv);
  command.option("--stride", "N", "The step between windows (default 1)",
                 into(conv.stride, parseInteger, 0));
  command.option("--dilation", "N", "The step between taps (default 1)",
                 into(conv.dilation, parseInteger, 0));
  addPadding(command, conv, "BEGIN,END");
  addGroups(command, conv, given);
}

void addSettings(const Command& command, Conv2d& conv, GivenOptions& given) {
  addLayouts(command, conv);
  command.option("--stride", "H,W", "The step between windows (default 1)",
                 into(conv.stride, parsePair));
  command.option("--dilation", "H,W", "The step between taps (default 1)",
                 into(conv.dilation, parsePair));
  addPadding(command, conv, "TOP,LEFT,BOTTOM,RIGHT");
  addGroups(command, conv, given);
}

void addSettings(const Command& command, ConvTranspose& conv, GivenOptions& given) {
  const auto parse = [](std::string_view field, std::string_view text) {
    return parseSizes(field, text, "H,W or one number", {1, 2});
  };
  addLayouts(command, conv);
  command.option("--stride", "H,W", "The step between inputs in the output (default 1)",
                 into(conv.stride, parse));
  command.option("--dilation", "H,W", "The step between taps (default 1)",
                 into(conv.dilation, parse));
  addPadding(command, conv, "What to cut from the output: BEGIN,END, or TOP,LEFT,BOTTOM,RIGHT");
  command.option("--output-padding", "H,W", "What to add at the output's end (default 0)",
                 into(conv.outputPadding, parse));
  addGroups(command, conv, given);
}

void fitToRank(ConvTranspose& conv, std::size_t rank) {
  const auto repeat = [](Shape& values, std::size_t count) {
    const std::size_t given = values.size();
    while (given != 0 && values.size() < count) values.push_back(values[values.size() - given]);
  };
  const std::size_t dimensions = rank == 3 ? 1 : 2;
  for (Shape* values : {&conv.stride, &conv.dilation, &conv.outputPadding})
    repeat(*values, dimensions);
  repeat(conv.pads, 2 * dimensions);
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
  command.flag("--split-f32", attention.precision.splitF32, "No effect: it is for products");
  command.flag("--winograd", attention.precision.winograd, "No effect: it is for conv2d");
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
  if (hasIdleInt8Inputs(problem))
    warnings.emplace_back("--int8-inputs has no effect, as there are no quantized weights");
  return warnings;
}

void dropTransposeOfBlocks(Matmul& matmul, std::vector<std::string>& warnings) {
  if (matmul.blockFormat && std::exchange(matmul.transB, false))
    warnings.emplace_back("--trans-b has no effect, as blocks are always N rows of K weights");
}

void addKernelOption(const Command& command, Options& options) {
  command.option("--kernel", "NAME",
                 "Force a family, and any of its settings: tiled, tiled:split=2",
                 into(options.kernel, parseKernel));
}

void addJsonFlag(const Command& command, bool& json) { command.flag("--json", json, "Print JSON"); }

}  // namespace wgemm::cli
