// The shaders of one problem, each source once.
#pragma once

#include "kernels/kernel.h"

namespace wgemm {

class ShaderSet {
 public:
  /// Returns the shader's index.
  std::size_t add(const Kernel& kernel, const Product& product, const Target& target,
                  std::string label, std::string needs);
  std::size_t addCombine(const Product& product, const Target& target, std::string label);

  std::vector<Shader> shaders;
};

}  // namespace wgemm
