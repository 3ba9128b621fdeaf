#include "commands/commands.h"
#include "file_run.h"
#include "options/settings.h"

namespace wgemm::cli {
namespace {

template <class Conv>
struct ConvCommand {
  void addOptions(const Command& command) {
    command.required(std::same_as<Conv, Conv1d> ? "signals" : "images", "FILE",
                     "As X.npy or model.safetensors:name", into(files.inputs.a));
    command.required("filter", "FILE", "Likewise", into(files.inputs.b));
    files.addOptions(command);
    files.addEpilogueFiles(command);
    addSettings(command, settings, files.given);
  }

  void run() const { files.run(settings); }

  FileRun files;
  Conv settings;
};

}  // namespace

void addConvolutions(const Command& program) {
  addCommand<ConvCommand<Conv1d>>(program, "conv1d",
                                  "Convolve signals with a filter, as ONNX's Conv does");
  addCommand<ConvCommand<Conv2d>>(program, "conv2d",
                                  "Convolve images with a filter, as ONNX's Conv does");
  addCommand<ConvCommand<ConvTranspose>>(
      program, "conv-transpose",
      "Upsample signals or images with a filter, as ONNX's ConvTranspose does");
}

}  // namespace wgemm::cli
