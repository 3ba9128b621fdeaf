#include <set>

#include "commands/commands.h"
#include "files/input.h"
#include "files/output.h"
#include "host/codes.h"
#include "options/spelling.h"

namespace wgemm::cli {
namespace {

struct QuantizeCommand {
  void addOptions(const Command& command) {
    command.required("weights", "FILE", "[K, N], as W.npy or model.safetensors:name",
                     into(weights));
    command.required("-o,--output", "FILE", "Where to write the codes", into(codes));
    command.required("--scales", "FILE", "Where to write the scales", into(scales));
    command.option("--zero-points", "FILE", "Fit each block's range, and write its zero point here",
                   into(zeroPoints));
    command.option("--bits", "2|4|8", "For each code (default 4)",
                   into(options.bits, parseInteger, 0));
    command.option("--block-size", "N", "A power of two from 16 to 256 (default 32)",
                   into(options.blockSize, parseInteger, 0));
    command.option("--scale-dtype", "f32|f16|bf16",
                   "The scales' type (default: f16 for f16 weights, else f32)",
                   into(options.scaleDType, parseDType));
    command.flag("--transposed,--trans-b", options.transposed,
                 "The weights are [N, K], as in PyTorch; a GGUF tensor always is");
  }

  void checkDestinations() const {
    std::set<std::filesystem::path> seen;
    for (const auto& path : {std::optional(codes), std::optional(scales), zeroPoints}) {
      if (!path) continue;
      checkArrayDestination(*path);
      if (!seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(*path)))
               .second) {
        failInvalid("{} is named twice; expected a file for each output", *path);
      }
    }
  }

  void run() {
    formatOfCodes("bits", options.bits);
    host::checkBlockSize(options.blockSize);
    checkDestinations();
    options.zeroPoints = zeroPoints.has_value();
    const ArrayFile file(weights, Role::values);
    if (file.stored().isGguf) options.transposed = true;
    // The scales are written as float32, so rounding them to bf16 would gain nothing.
    if (!options.scaleDType && file.describe().dtype == DType::bf16)
      options.scaleDType = DType::f32;
    const QuantizedWeights result = quantize(file.load(), options);

    // The files only make sense together, so none is replaced until all are written.
    StagedFile stagedCodes(codes, result.b);
    StagedFile stagedScales(scales, readableByNumpy(result.scales, scales));
    if (zeroPoints && result.zeroPoints) StagedFile(*zeroPoints, *result.zeroPoints).commit();
    stagedScales.commit();
    stagedCodes.commit();
  }

  std::string weights, codes, scales;
  std::optional<std::string> zeroPoints;
  QuantizeOptions options;
};

}  // namespace

void addQuantize(const Command& program) {
  addCommand<QuantizeCommand>(program, "quantize",
                              "Round weights to 2, 4 or 8 bits, for matmul --bits");
}

}  // namespace wgemm::cli
