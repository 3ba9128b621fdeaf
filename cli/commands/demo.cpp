#include "commands/commands.h"
#include "device.h"
#include "options/spelling.h"
#include "race.h"
#include "runtime/adapters.h"

namespace wgemm::cli {
namespace {

struct DemoCommand {
  void addOptions(const Command& command) {
    command.option("--size", "N", "Of the square matrices (default: to suit the adapter)",
                   into(size, parseInteger, 1));
    device.addOptions(command);
  }

  [[nodiscard]] std::int64_t suitableSize() const {
    const std::string kind = gpu::findAdapter(device.adapter).kind;
    if (kind == "cpu") return 512;
    return kind == "discrete" ? 2048 : 1024;
  }

  void run() const {
    const Context context = device.open();
    const std::int64_t side = size ? *size : suitableSize();
    fmt::print("{}\n", device.describe());
    for (const DType dtype : {DType::f32, DType::f16}) {
      const Tensor square{.dtype = dtype, .shape = {side, side}};
      const std::vector<Entrant> rows =
          race(context, Matmul{.a = square, .b = square}, {"", "naive"}, {.seconds = 1});
      fmt::print("\nmatmul {0}x{0}x{0} {1}\n", side, nameOf(dtype));
      printTable(rows);
      requireSuccess(rows);
      fmt::print(
          "Both agree with float64 on the CPU at {} outputs. Speed-up over naive: {:.1f}x.\n",
          rows[0].measured.verification.checked,
          rows[1].measured.seconds / rows[0].measured.seconds);
    }
  }

  DeviceChoice device;
  std::optional<std::int64_t> size;
};

}  // namespace

void addDemo(const Command& program) {
  addCommand<DemoCommand>(program, "demo", "Multiply, check, and race the naive kernel");
}

}  // namespace wgemm::cli
