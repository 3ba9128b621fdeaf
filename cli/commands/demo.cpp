#include "commands/commands.h"
#include "job.h"
#include "measure.h"
#include "options/settings.h"
#include "options/spelling.h"
#include "problem/one_call.h"

namespace wgemm::cli {
namespace {

Case squareProduct(std::int64_t size, DType dtype) {
  const HostTensor square(dtype, {}, {size, size});
  const Operands<HostTensor> operands{.a = square, .b = square};
  return {fmt::format("matmul {0}x{0}x{0} {1}", size, nameOf(dtype)),
          describeOperands(Matmul{}, operands), operands, static_cast<double>(size)};
}

struct DemoCommand {
  void addOptions(const Command& command) {
    command.option("--size", "N", "Of the square matrices (default: to suit the adapter)",
                   into(size, parseInteger, 1));
    addAdapterOptions(command, open);
  }

  [[nodiscard]] std::int64_t suitableSize() const {
    const std::string kind = gpu::findAdapter(open).kind;
    if (kind == "cpu") return 512;
    return kind == "discrete" ? 2048 : 1024;
  }

  void run() const {
    const Context context = Context::open(open);
    const std::int64_t side = size ? *size : suitableSize();
    fmt::print("{}\n", describeAdapter(open));
    for (const DType dtype : {DType::f32, DType::f16}) {
      const Case sketched = squareProduct(side, dtype);
      const std::vector<Measurement> rows = measure(context, sketched, {"", "naive"});
      fmt::print("\n{}\n", sketched.title);
      printTable(rows);
      requireSuccess(rows);
      fmt::print(
          "Both agree with float64 on the CPU at {} outputs. Speed-up over naive: {:.1f}x.\n",
          rows[0].verification.checked, rows[1].timing.median / rows[0].timing.median);
    }
  }

  OpenOptions open;
  std::optional<std::int64_t> size;
};

}  // namespace

void addDemo(const Command& program) {
  addCommand<DemoCommand>(program, "demo", "Multiply, check, and race the naive kernel");
}

}  // namespace wgemm::cli
