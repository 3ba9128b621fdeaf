// A kernel that runs before or after a product. It belongs to no family, and is never ranked.
#pragma once

#include "gemm/kernels/gemm_kernel.h"

namespace wgemm {

class HelperKernel : public GemmKernel {
 public:
  explicit HelperKernel(std::string_view name) : name_(name) {}

  [[nodiscard]] std::string_view family() const override { return name_; }
  std::vector<Setting> settings() override { return {}; }
  [[nodiscard]] const Mapping& mapping() const override { return kUnchanged; }
  [[nodiscard]] std::string needs() const override { return std::string(name_); }
  [[nodiscard]] OpCounts opCounts(const LoopNest& /*nest*/,
                                  const Target& /*target*/) const override {
    return {};
  }

 private:
  std::string_view name_;
};

}  // namespace wgemm
