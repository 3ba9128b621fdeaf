#include "commands/commands.h"
#include "file_run.h"
#include "options/settings.h"
#include "options/spelling.h"

namespace wgemm::cli {
namespace {

struct MatmulCommand {
  void addOptions(const Command& command) {
    command.required("a", "FILE", "[..., M, K], as A.npy or model.safetensors:name",
                     into(files.inputs.a));
    command.required("b", "FILE",
                     "[..., K, N], quantized codes, or model.gguf:name with N rows of K",
                     into(files.inputs.b));
    files.addOptions(command);
    files.addEpilogueFiles(command);
    addSettings(command, settings, files.given);
    command.option("--bits", "2|4|8", "B holds codes, as for ONNX Runtime's MatMulNBits",
                   into(bits, parseInteger, 0));
    command.option("--scales", "FILE", "One for each block of codes", into(files.inputs.scales));
    command.option("--zero-points", "FILE", "Packed like the codes, or floats",
                   into(files.inputs.zeroPoints));
  }

  void run() {
    if (bits && settings.blockFormat)
      failInvalid("--bits is given with --format; expected only one of them");
    // The shapes alone can be those of any width, so there is no default.
    if (bits && files.inputs.scales) {
      settings.quantization = Quantization{.bits = *bits};
    } else if (bits || files.inputs.scales || files.inputs.zeroPoints) {
      failInvalid("quantized weights need both --bits and --scales");
    }
    files.run(settings);
  }

  FileRun files;
  Matmul settings;
  std::optional<std::int64_t> bits;
};

}  // namespace

void addMatmul(const Command& program) {
  addCommand<MatmulCommand>(program, "matmul", "Compute A @ B, with a fused epilogue");
}

}  // namespace wgemm::cli
