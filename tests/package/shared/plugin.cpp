#include <wgemm/wgemm.h>

#include <vector>

float square(float value) {
  const std::vector<float> x{value};
  const auto product = wgemm::Context::open().tryRun(wgemm::Matmul{}, {{x, {1}}, {x, {1}}});
  return product ? product.value().floats()[0] : 0;
}
