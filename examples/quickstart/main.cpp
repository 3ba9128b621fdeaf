// Multiplies two matrices on the GPU, and checks the product against float64.
#include <wgemm/wgemm.h>

#include <iostream>
#include <vector>

int main() {
  try {
    const wgemm::Context context = wgemm::Context::open();
    const std::vector<float> a{1, 2, 3, 4, 5, 6}, b{7, 8, 9, 10, 11, 12};
    const wgemm::HostResult c = context.matmul({a, {2, 3}}, {b, {3, 2}});

    std::cout << c.kernel << " on " << context.caps().description << '\n';
    const std::vector<float> values = c.floats();
    std::cout << values[0] << ' ' << values[1] << '\n' << values[2] << ' ' << values[3] << '\n';

    const wgemm::Verification check =
        wgemm::verify(wgemm::Matmul{}, {.a = {a, {2, 3}}, .b = {b, {3, 2}}, .out = c});
    return check.passed() ? 0 : 1;
  } catch (const wgemm::Error& error) {
    std::cerr << "quickstart: " << error.what() << '\n';
    return 1;
  }
}
