#include "commands/commands.h"
#include "file_run.h"
#include "options/settings.h"

namespace wgemm::cli {
namespace {

struct MatmulIntegerCommand {
  void addOptions(const Command& command) {
    files.isInteger = true;
    command.required("a", "FILE",
                     "[..., M, K] of int8 or uint8, as A.npy or model.safetensors:name",
                     into(files.inputs.a));
    command.required("b", "FILE", "[..., K, N] of int8 or uint8", into(files.inputs.b));
    files.addOptions(command);
    command.option("--a-zero-point", "FILE",
                   "Is subtracted from A: one integer, or one for each row",
                   into(files.inputs.aZeroPoint));
    command.option("--b-zero-point", "FILE",
                   "Is subtracted from B: one integer, or one for each column",
                   into(files.inputs.bZeroPoint));
    command.option("--a-scale", "FILE", "Multiplies the sums: one float, or one for each row",
                   into(files.inputs.aScale));
    command.option("--b-scale", "FILE", "Multiplies the sums: one float, or one for each column",
                   into(files.inputs.bScale));
    files.addEpilogueFiles(command);
    addIntegerSettings(command, settings, files.given);
  }

  void run() const { files.run(settings); }

  FileRun files;
  Matmul settings;
};

}  // namespace

void addMatmulInteger(const Command& program) {
  addCommand<MatmulIntegerCommand>(program, "matmul-integer",
                                   "Multiply int8 or uint8 exactly, as ONNX's MatMulInteger does");
}

}  // namespace wgemm::cli
