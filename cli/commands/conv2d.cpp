#include "commands/commands.h"
#include "file_run.h"
#include "options/settings.h"

namespace wgemm::cli {
namespace {

struct Conv2dCommand {
  void addOptions(const Command& command) {
    command.required("images", "FILE", "As X.npy or model.safetensors:name", into(files.inputs.a));
    command.required("filter", "FILE", "Likewise", into(files.inputs.b));
    files.addOptions(command);
    files.addEpilogueFiles(command);
    addSettings(command, settings, files.given);
  }

  void run() const { files.run(settings); }

  FileRun files;
  Conv2d settings;
};

}  // namespace

void addConv2d(const Command& program) {
  addCommand<Conv2dCommand>(program, "conv2d",
                            "Convolve images with a filter, as ONNX's Conv does");
}

}  // namespace wgemm::cli
