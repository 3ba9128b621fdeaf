#include "api/matrix_check.h"

#include <fmt/format.h>

#include <set>

#include "devices.h"

namespace wgemm::test {
namespace {

/// The flags that say which way the tiles of a and b lie.
std::set<std::string> layoutsIn(const std::vector<KnownProduct>& products) {
  std::set<std::string> found;
  for (const KnownProduct& product : products) {
    for (const char* flag :
         {"A_ALONG_K = true", "A_ALONG_K = false", "B_ALONG_K = true", "B_ALONG_K = false"}) {
      if (contains(product.plan.shaders.at(0).source, flag)) found.insert(flag);
    }
  }
  return found;
}

void expectChecksFor(const DeviceCaps& caps, const MatrixConfig& config, int legacy) {
  Matmul problem = matmul(256, 256, 256, DType::f16);
  problem.precision.f16Sums = true;
  const std::string kernel = fmt::format(
      "subgroup_matrix:split=0,matrix={}x{}x{},bits={}x{},legacy={}", config.m, config.n, config.k,
      bytesOf(config.input) * 8, bytesOf(config.result) * 8, legacy);
  const std::string needs = Planner(problem, caps, {kernel}).shaders().front().needs;
  const std::vector<KnownProduct> products = knownProductsFor(needs, caps);
  EXPECT_EQ(layoutsIn(products).size(), 4) << needs;
  for (const KnownProduct& product : products) {
    ASSERT_EQ(product.plan.shaders.size(), 1);
    EXPECT_EQ(product.plan.shaders[0].needs, needs);
    EXPECT_EQ(product.plan.run.scratchBytes, 0);
    EXPECT_EQ(product.plan.run.outBytes, std::ssize(product.expected) * 4);
    EXPECT_TRUE(contains(product.plan.run.kernel, "subgroups=2x2")) << product.plan.run.kernel;
  }
}

TEST(MatrixCheck, LoadsEachOperandBothWaysOnTheMatricesInQuestion) {
  DeviceCaps narrow = hopper();
  narrow.limits = {};
  narrow.subgroupMinSize = narrow.subgroupMaxSize = 16;
  for (const DeviceCaps& caps : {hopper(), apple(), narrow}) {
    for (const MatrixConfig& config : caps.matrixConfigs.value_or(std::vector<MatrixConfig>{})) {
      for (const int legacy : {0, 1}) expectChecksFor(caps, config, legacy);
    }
  }
}

TEST(MatrixCheck, IsNotCutByALoweredBindingLimit) {
  DeviceCaps caps = hopper();
  const std::string needs = Planner(matmul(1024, 1024, 1024, DType::f16), caps).shaders()[0].needs;
  caps.limits.maxStorageBufferBindingSize = 4096;
  EXPECT_EQ(knownProductsFor(needs, caps).at(0).plan.run.dispatches.size(), 1U);
}

TEST(MatrixCheck, OtherKernelsHaveNone) {
  const Planner planner(matmul(64, 64, 4096), hopper(), {"tiled:split=4"});
  for (const Shader& shader : planner.shaders()) {
    EXPECT_TRUE(knownProductsFor(shader.needs, hopper()).empty()) << shader.needs;
  }
}

TEST(MatrixCheck, AWrongResultIsNotTakenForAnOlderSyntax) {
  const Matmul problem = matmul(1024, 1024, 1024, DType::f16);
  const Planner trusting(problem, hopper());
  const Failure failure = knownProductsFor(trusting.shaders()[0].needs, hopper()).at(0).failure;
  EXPECT_EQ(familyOf(Planner(problem, hopper(), {}, {failure}).plan().run), "tiled");
  EXPECT_TRUE(failsWith(Planner::tryCreate(problem, hopper(), {"subgroup_matrix"}, {failure}),
                        ErrorCode::compileFailed, "gave a wrong result"));
}

}  // namespace
}  // namespace wgemm::test
