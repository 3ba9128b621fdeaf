#include <wgemm/plan.h>

#include <cstdio>

int main() {
  const wgemm::Matmul problem{.a = {.shape = {512, 512}}, .b = {.shape = {512, 512}}};
  std::puts(wgemm::Planner(problem, {}).plan().run.kernel.c_str());
}
