// Every call may come from any thread, on the same handles.
#include <latch>
#include <thread>

#include "devices.h"

namespace wgemm::test {
namespace {

constexpr int kThreads = 4;

void onEachThread(const std::function<void(int)>& body) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      EXPECT_NO_THROW(body(i));
    });
  }
}

TEST(Threads, CompileTheSameShadersOnce) {
  const Context context(sharedContext().instance(), sharedContext().device());
  const PendingOp shared = context.compileAsync(Square::problem);
  onEachThread([&](int i) {
    const Op op = i % 2 == 0 ? shared.get() : context.compile(Square::problem);
    EXPECT_EQ(Square(context).run(op), Square::expected);
  });
  EXPECT_EQ(context.pipelineCount(), shared.get().planner().shaders().size());
}

TEST(Threads, EachGetsItsOwnResultsAndItsOwnErrors) {
  const Context& context = sharedContext();
  const Op op = context.compile(Square::problem);
  onEachThread([&](int i) {
    const Square square(context);
    const auto x = static_cast<float>(i);
    const std::vector<float> scaled{x, 0, 0, x};
    for (int round = 0; round < 50; ++round) {
      EXPECT_EQ(square.run(op), Square::expected);
      EXPECT_THAT(context.matmul({scaled, {2, 2}}, Square::host).floats(),
                  testing::ElementsAre(x, 2 * x, 3 * x, 4 * x));
      const auto unmappable = WGPUBufferUsage_MapRead | WGPUBufferUsage_Storage;
      EXPECT_FALSE(attempt([&] { return square.gpu.createBuffer(4, unmappable); }));
    }
  });
}

}  // namespace
}  // namespace wgemm::test
