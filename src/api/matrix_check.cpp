#include "api/matrix_check.h"

#include <algorithm>
#include <random>

#include "kernels/kernel_name.h"
#include "support/fail.h"
#include "wgemm/host.h"

namespace wgemm {
namespace {

/// Along each of m, n and k.
constexpr int kMatricesAlong = 4;

/// With two subgroups each way, and two matrices each way in a subgroup and in a tile of k, every
/// term of every offset is other than zero somewhere. Tight limits get as near to that as fits.
Plan planKnownProduct(const Matmul& problem, const std::string& needs,
                      const std::vector<int>& matrix, DeviceCaps caps) {
  // Every device binds this much, whatever limit a context was told to keep to.
  caps.limits.maxStorageBufferBindingSize = Limits{}.maxStorageBufferBindingSize;
  const std::string kernel = needs + ",split=0";
  for (const int matrices : {kMatricesAlong, kMatricesAlong / 2}) {
    const std::string small =
        fmt::format("{},subgroups=2x2,tile={}x{}x{}", kernel, matrices * matrix[0],
                    matrices * matrix[1], 2 * matrix[2]);
    const Result<Planner> planner = Planner::tryCreate(problem, caps, {.kernel = small});
    if (planner) return planner.value().plan();
  }
  return Planner(problem, caps, {.kernel = kernel}).plan();
}

/// From -2 to 2, so that even f16 holds every partial sum.
std::vector<float> smallIntegers(std::size_t count, std::minstd_rand& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 5) - 2;
  return values;
}

/// Returns the values as f16, or as i8 with two in each element.
std::vector<std::uint16_t> storedAs(DType dtype, const std::vector<float>& values) {
  std::vector<std::uint16_t> halves(values.size() * static_cast<std::size_t>(bytesOf(dtype)) / 2);
  if (dtype == DType::f16) {
    std::ranges::transform(values, halves.begin(), toF16);
  } else {
    std::ranges::transform(
        values, std::as_writable_bytes(std::span(halves)).begin(),
        [](float value) { return static_cast<std::byte>(static_cast<int>(value)); });
  }
  return halves;
}

struct KnownLayout {
  DType dtype;
  bool transA, transB;
};

KnownProduct knownProduct(const std::string& needs, const std::vector<int>& matrix,
                          const DeviceCaps& caps, const KnownLayout& layout) {
  const auto side = [&](std::size_t axis) {
    return static_cast<std::size_t>(matrix[axis]) * kMatricesAlong;
  };
  const std::size_t m = side(0);
  const std::size_t n = side(1);
  const std::size_t k = side(2);
  const auto operand = [&](std::size_t rows, std::size_t columns, bool transposed) {
    Tensor tensor{layout.dtype,
                  {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns)}};
    if (transposed) std::ranges::reverse(tensor.shape);
    return tensor;
  };
  const Matmul problem{.a = operand(m, k, layout.transA),
                       .b = operand(k, n, layout.transB),
                       .transA = layout.transA,
                       .transB = layout.transB,
                       .out = {.dtype = DType::f32},
                       .precision = {.f16Sums = true}};

  std::minstd_rand random(layout.transA ? 2 : 1);
  const std::vector<float> a = smallIntegers(m * k, random);
  const std::vector<float> b = smallIntegers(k * n, random);
  std::vector<float> expected(m * n);
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      for (std::size_t p = 0; p < k; ++p) {
        expected[i * n + j] +=
            a[layout.transA ? p * m + i : i * k + p] * b[layout.transB ? j * k + p : p * n + j];
      }
    }
  }
  std::string message = fmt::format(
      "this driver's subgroup matrices failed a known-answer test, a {}x{}x{} product{}", m, n, k,
      layout.transA ? " of transposed operands" : "");
  return {planKnownProduct(problem, needs, matrix, caps),
          storedAs(layout.dtype, a),
          storedAs(layout.dtype, b),
          std::move(expected),
          {.needs = needs, .message = std::move(message), .wrongResult = true}};
}

}  // namespace

std::vector<KnownProduct> knownProductsFor(const std::string& needs, const DeviceCaps& caps) {
  if (!needs.starts_with(kMatrixPrefix)) return {};
  // Needs are spelt as a value of `Options::kernel` that matches the kernels which have them.
  const KernelName name = parseKernelName(needs);
  std::vector<KnownProduct> products;
  for (const auto& [setting, values] : name.settings) {
    if (setting != "matrix") continue;
    // Bytes always lie along k in the tiles.
    if (needs.find("bits=8x") != std::string::npos)
      return {knownProduct(needs, values, caps, {DType::i8, false, true})};
    for (const bool transposed : {false, true}) {
      products.push_back(knownProduct(needs, values, caps, {DType::f16, transposed, transposed}));
    }
  }
  return products;
}

}  // namespace wgemm
