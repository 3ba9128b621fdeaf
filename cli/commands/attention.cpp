#include "commands/commands.h"
#include "file_run.h"
#include "options/settings.h"

namespace wgemm::cli {
namespace {

struct AttentionCommand {
  void addOptions(const Command& command) {
    command.required("q", "FILE", "[B, H, SQ, D], as Q.npy or model.safetensors:name",
                     into(files.inputs.q));
    command.required("k", "FILE", "[B, HKV, SKV, D], where HKV divides H", into(files.inputs.k));
    command.required("v", "FILE", "[B, HKV, SKV, DV]", into(files.inputs.v));
    files.addOptions(command);
    addSettings(command, settings, files.given);
    command.option("--mask", "FILE",
                   "Broadcasts to [B, H, SQ, SKV]. False or 0 hides a key; floats are added",
                   into(files.inputs.mask));
    command.option("--sinks", "FILE", "[H]: a logit that counts only in the softmax's denominator",
                   into(files.inputs.sinks));
    command.option("--kv-lengths", "FILE", "[B]: how many keys each batch entry has",
                   into(files.inputs.kvLengths));
  }

  void run() const { files.run(settings); }

  FileRun files;
  Attention settings;
};

}  // namespace

void addAttention(const Command& program) {
  addCommand<AttentionCommand>(program, "attention",
                               "Compute softmax(scale * Q @ transpose(K) + mask) @ V");
}

}  // namespace wgemm::cli
