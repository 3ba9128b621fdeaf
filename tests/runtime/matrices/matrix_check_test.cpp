// The known-answer check, on matrices that are emulated in plain WGSL, as wgpu-native has none.
// The linker sends the runtime's shaders through this file on their way to WebGPU.
#include <set>

#include "../devices.h"
#include "gemm/gemm.h"
#include "runtime/callback.h"
#include "runtime/compiler.h"
#include "runtime/stage.h"
#include "table/key.h"

namespace wgemm::test {
namespace {

using Mode = gpu::Compilation::Mode;

/// Matrices of 8x8 f32. An operand is read only when it is multiplied, and each of a subgroup's 8
/// threads holds one row of the sums.
constexpr std::string_view kEmulation = R"(
struct Operand { by_rows: bool, offset: u32, stride: u32 }
alias Row = array<f32, 8>;
var<private> own_row: u32;

fn word_of(matrix: Operand, row: u32, column: u32) -> u32 {
  return matrix.offset * 4u + select(column, row, matrix.by_rows) * matrix.stride * STRIDE_UNIT +
         select(row, column, matrix.by_rows);
}
fn element_of(matrix: Operand, row: u32, column: u32) -> f32 {
  let word = word_of(matrix, row, column);
  return bitcast<f32>(vectors[word / 4u][word % 4u]);
}
fn multiply_matrices(left: Operand, right: Operand, addend: Row) -> Row {
  var sums = addend;
  for (var i = 0u; i < 64u; i++) {
    sums[i / 8u] += element_of(left, own_row, i % 8u) * element_of(right, i % 8u, i / 8u);
  }
  return sums;
}
fn store_matrix(offset: u32, value: Row, stride: u32) {
  var sums = value;
  for (var column = 0u; column < 8u; column++) {
    let word = word_of(Operand(true, offset, stride), own_row, column);
    vectors[word / 4u][word % 4u] = bitcast<u32>(sums[column]);
  }
}
)";

struct Driver {
  int strideUnit = 4;  ///< In f32: a vector of the array or, on Mali, one element.
  int matrixShaders = 0;
};

Driver& driver() {
  static Driver instance;
  return instance;
}

std::string emulated(std::string source) {
  if (source.find("subgroupMatrix") == std::string::npos) return source;
  ++driver().matrixShaders;
  const std::vector<std::pair<std::string_view, std::string_view>> rewrites{
      {"enable ", "// "},
      {"diagnostic(", "// "},
      {"= subgroup_matrix_result", "= Row; // "},
      {"= subgroup_matrix_", "= Operand; // "},
      {"subgroupMatrixLoad<Left, row_major>(&vectors", "Operand(true"},
      {"subgroupMatrixLoad<Left, col_major>(&vectors", "Operand(false"},
      {"subgroupMatrixLoad<Right, row_major>(&vectors", "Operand(true"},
      {"subgroupMatrixLoad<Right, col_major>(&vectors", "Operand(false"},
      {"subgroupMatrixStore<row_major>(&vectors, ", "store_matrix("},
      {"subgroupMatrixMultiplyAccumulate", "multiply_matrices"},
      {"@builtin(subgroup_id) subgroup: u32) {",
       ") { let subgroup = thread / 8u; own_row = thread % 8u;"}};
  for (const auto& [from, to] : rewrites) {
    for (auto at = source.find(from); at != std::string::npos; at = source.find(from, at)) {
      source.replace(at, from.size(), to);
    }
  }
  return source + std::string(kEmulation) +
         "const STRIDE_UNIT = " + std::to_string(driver().strideUnit) + "u;";
}

class MatrixCheck : public testing::TestWithParam<Mode> {
 protected:
  MatrixCheck() { driver() = {}; }

  static DeviceCaps caps() {
    return {.vendor = "nvidia",
            .subgroups = true,
            .subgroupMinSize = 8,
            .subgroupMaxSize = 8,
            .subgroupMatrix = true,
            .matrixConfigs = {{{DType::f32, DType::f32, 8, 8, 8}}}};
  }

  [[nodiscard]] Result<gpu::Compiled> compile(const Options& options = {}) const {
    return attempt([&] {
      return gpu::Compilation(compiler, problem, options, &Planner::shaders, GetParam()).get();
    });
  }

  /// The distinct outputs of a product of ones and twos.
  [[nodiscard]] std::set<float> run(const gpu::Compiled& compiled) const {
    constexpr std::size_t kCount = std::size_t{32} * 32;
    const gpu::Gpu& gpu = compiled.gpu;
    const gpu::Buffer a = upload(gpu, std::vector<float>(kCount, 1));
    const gpu::Buffer b = upload(gpu, std::vector<float>(kCount, 2));
    const gpu::Buffer out = gpu.createBuffer(kCount * 4);
    const auto placed = [](std::int64_t buffer) { return Placement{buffer, kCount * 4}; };
    const Stage stage = compiled.planner.run({.a = placed(1), .b = placed(2), .out = placed(3)});
    const auto bound = gpu::bindStage(gpu, stage, compiled.pipelines, {.a = a, .b = b, .out = out});
    gpu.submit([&](WGPUComputePassEncoder pass) {
      for (const gpu::BoundDispatch& dispatch : bound) dispatch.encode(pass);
    });
    const std::vector<float> sums = readFloats(gpu, out, kCount);
    return {sums.begin(), sums.end()};
  }

  const Matmul problem{.a = {.shape = {32, 32}}, .b = {.shape = {32, 32}}};
  const std::string kernel =
      "subgroup_matrix:tile=16x16x16,subgroups=2x2,matrix=8x8x8,bits=32x32,"
      "legacy=0,realign=0,prefetch=0,leave=0,unroll=1,split=0";
  std::shared_ptr<gpu::Compiler> compiler =
      std::make_shared<gpu::Compiler>(gpu::Gpu(sharedContext()), caps());

  /// A table makes matrices the choice for a product that is small enough to emulate.
  void SetUp() override {
    TuningEntry entry =
        keyOf(Gemm(problem).tuningKind(Gemm(problem).lower().nest), {1, 32, 32, 32}, caps());
    entry.kernel = kernel;
    entry.seconds = 1;
    compiler->addTuning({{entry}});
  }
};

TEST_P(MatrixCheck, SoundMatricesAreCheckedOnceAndUsed) {
  const gpu::Compiled compiled = compile().value();
  EXPECT_EQ(compiled.planner.plan().run.kernel + ",split=0", kernel);
  EXPECT_THAT(run(compiled), testing::ElementsAre(64));
  EXPECT_EQ(driver().matrixShaders, 3);
  EXPECT_EQ(compiler->pipelineCount(), 1);

  EXPECT_TRUE(compile({kernel}));
  EXPECT_EQ(driver().matrixShaders, 3);
}

TEST_P(MatrixCheck, ThePlainKernelsTakeOverIfStridesCountElements) {
  driver().strideUnit = 1;
  const gpu::Compiled compiled = compile().value();
  EXPECT_THAT(compiled.planner.plan().run.kernel, testing::Not(testing::StartsWith("subgroup_")));
  EXPECT_THAT(run(compiled), testing::ElementsAre(64));
  EXPECT_THAT(compiled.planner.explain(),
              testing::Contains(testing::AllOf(
                  testing::Field(&Verdict::kernel, testing::StartsWith("subgroup_matrix")),
                  testing::Field(&Verdict::reason, testing::HasSubstr("known-answer test")))));

  EXPECT_TRUE(failsWith(compile({"subgroup_matrix"}), ErrorCode::compileFailed, "wrong result"));
  EXPECT_EQ(driver().matrixShaders, 3) << "the context forgot the failure";
}

INSTANTIATE_TEST_SUITE_P(, MatrixCheck, testing::Values(Mode::blocking, Mode::background));

}  // namespace
}  // namespace wgemm::test

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" WGPUShaderModule __real_wgpuDeviceCreateShaderModule(
    WGPUDevice device, const WGPUShaderModuleDescriptor* descriptor);

extern "C" WGPUShaderModule __wrap_wgpuDeviceCreateShaderModule(
    WGPUDevice device, const WGPUShaderModuleDescriptor* descriptor) {
  auto source = *reinterpret_cast<const WGPUShaderSourceWGSL*>(descriptor->nextInChain);
  const std::string code = wgemm::test::emulated(wgemm::gpu::stringOf(source.code));
  source.code = wgemm::gpu::viewOf(code);
  WGPUShaderModuleDescriptor rewritten = *descriptor;
  rewritten.nextInChain = &source.chain;
  return __real_wgpuDeviceCreateShaderModule(device, &rewritten);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
