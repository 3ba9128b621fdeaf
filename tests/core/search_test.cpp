// The tuner's search, driven by made-up timings.
#include "tune/search.h"

#include <cmath>
#include <functional>
#include <map>

#include "devices.h"
#include "kernels/kernel_name.h"
#include "support/fail.h"

namespace wgemm::test {
namespace {

const Matmul kProblem = matmul(1536, 1536, 1536);

struct Outcome {
  TuningEntry entry;
  std::vector<std::string> proposed;
};

/// Each trial takes a second. A time of 0 stands for a kernel that is wrong or does not compile.
Outcome run(Search search, const std::function<double(const std::string&)>& timeOf) {
  std::vector<std::string> proposed;
  while (const auto kernel = search.propose(static_cast<double>(proposed.size()))) {
    proposed.push_back(*kernel);
    const double seconds = timeOf(*kernel);
    search.report({*kernel, seconds, seconds == 0 ? "it is wrong" : ""});
  }
  return {search.result(), proposed};
}

/// The number of doublings and other steps between two kernels of a family.
double distance(const std::string& kernel, const std::string& goal) {
  const KernelName from = parseKernelName(kernel);
  const KernelName to = parseKernelName(goal);
  if (from.family != to.family) return 100;
  const auto apart = [](int x, int y) { return std::abs(std::log2((x + 1.0) / (y + 1.0))); };
  double sum = apart(from.slices.value(), to.slices.value());
  for (std::size_t i = 0; i < from.settings.size(); ++i) {
    const std::vector<int>& values = from.settings[i].second;
    for (std::size_t j = 0; j < values.size(); ++j)
      sum += apart(values[j], to.settings[i].second[j]);
  }
  return sum;
}

TEST(Search, FindsAMinimumThatNoListOfCandidatesHolds) {
  const std::string goal =
      "tiled:tile=32x256x32,block=4x8,vector=2,pad=2,prefetch=1,leave=1,unroll=1,split=2";
  const auto [entry, proposed] =
      run({kProblem, hopper(), {.seconds = 600}},
          [&](const auto& kernel) { return 1 + distance(kernel, goal); });
  EXPECT_EQ(entry.kernel, goal);
  EXPECT_EQ(entry.seconds, 1);
  EXPECT_EQ(entry.defaultKernel, proposed.front());
  EXPECT_EQ(entry.defaultSeconds, 1 + distance(proposed.front(), goal));
}

TEST(Search, BeginsWithThePlannersChoiceAndKeepsToItsBudget) {
  const std::string choice = Planner(kProblem, hopper()).plan().run.kernel;
  for (const int budget : {0, 1, 7}) {
    const auto [entry, proposed] =
        run({kProblem, hopper(), {.seconds = 1.0 * budget}}, [](const auto&) { return 1.0; });
    EXPECT_EQ(std::ssize(proposed), std::max(budget, 1));
    EXPECT_TRUE(entry.kernel.starts_with(choice)) << entry.kernel;
    EXPECT_EQ(std::set(proposed.begin(), proposed.end()).size(), proposed.size());
  }
}

TEST(Search, EndsByItselfAndReachesOtherFamilies) {
  const auto [entry, proposed] =
      run({matmul(8, 512, 512, DType::f16), hopper(), {.seconds = 86400}},
          [](const std::string& kernel) { return kernel.starts_with("direct") ? 1.0 : 2.0; });
  EXPECT_TRUE(entry.kernel.starts_with("direct"));
  EXPECT_LT(proposed.size(), 2000U);
}

TEST(Search, RejectsAWrongKernelHoweverFastOrEarly) {
  Search search(kProblem, hopper(), {});
  const std::string first = search.propose(0).value();
  search.report({first, 1e-9, "it is wrong"});
  EXPECT_TRUE(
      failsWith(attempt([&] { return search.result(); }), ErrorCode::internal, "it is wrong"));
  const std::string second = search.propose(0).value();
  search.report({second, 1.0});
  search.report({search.propose(0).value(), 1e-9, "it is wrong"});
  EXPECT_EQ(search.result().kernel, second);
  EXPECT_EQ(search.result().defaultSeconds, 0);
}

TEST(Search, NoiseDoesNotReplaceTheLeader) {
  const auto leaderStays = [](const std::function<double(bool isLeader, int turn)>& timeOf) {
    std::map<std::string, int> turns;
    std::string first;
    const Outcome outcome = run({kProblem, hopper(), {.seconds = 30}}, [&](const auto& kernel) {
      if (first.empty()) first = kernel;
      return timeOf(kernel == first, turns[kernel]++);
    });
    return outcome.entry.kernel == first;
  };
  EXPECT_TRUE(leaderStays([](bool isLeader, int) { return isLeader ? 1 : 0.99; }));
  // Each challenger is lucky once; the leader began on a cold GPU; a challenger is wrong at times.
  EXPECT_TRUE(
      leaderStays([](bool isLeader, int turn) { return !isLeader && turn == 0 ? 0.5 : 1; }));
  EXPECT_TRUE(leaderStays([](bool isLeader, int turn) { return isLeader && turn == 0 ? 3 : 1; }));
  EXPECT_TRUE(leaderStays([](bool isLeader, int turn) {
    return isLeader ? 1 : turn == 0 ? 0.5 : 0;
  }));
  EXPECT_FALSE(leaderStays([](bool isLeader, int) { return isLeader ? 1 : 0.9; }));
}

TEST(Search, ProposesOnlyWhatAppliesAtTheAskedPrecision) {
  for (const DType dtype : {DType::f32, DType::f16}) {
    const Matmul problem = matmul(512, 512, 512, dtype);
    double next = 1;
    // Each kernel beats the last, so that the search wanders far.
    std::map<std::string, double> times;
    const Outcome outcome = run({problem, hopper(), {.seconds = 150}}, [&](const auto& kernel) {
      return times.try_emplace(kernel, next *= 0.9).first->second;
    });
    for (const auto& [kernel, seconds] : times) {
      EXPECT_TRUE(Planner::tryCreate(problem, hopper(), {.kernel = kernel})) << kernel;
      EXPECT_FALSE(contains(kernel, dtype == DType::f32 ? "bits=16" : "bits=16x16")) << kernel;
    }
    EXPECT_GT(times.size(), 40U);
  }
}

TEST(Search, TheTablesKernelLeadsAndTheDefaultIsTimedToo) {
  const std::string goal = "naive:tile=8x8,split=0";
  Search earlier(kProblem, hopper(), {});
  earlier.report({goal, 1.0});
  const auto [entry, proposed] = run({kProblem, hopper(), {.seconds = 0}, {}, {{earlier.result()}}},
                                     [](const auto&) { return 1.0; });
  EXPECT_EQ(proposed, (std::vector{goal, entry.defaultKernel}));
  EXPECT_EQ(entry.kernel, goal);
}

TEST(Search, KeepsToAFamilyOnRequest) {
  const auto [entry, proposed] = run({kProblem, hopper(), {.seconds = 20, .family = "direct"}},
                                     [](const auto&) { return 1.0; });
  ASSERT_GT(proposed.size(), 2U);
  for (const std::string& kernel : std::span(proposed).subspan(1)) {
    EXPECT_TRUE(kernel.starts_with("direct")) << kernel;
  }
  EXPECT_TRUE(
      std::ranges::any_of(proposed, [](const auto& k) { return contains(k, "subgroups=1"); }));
  EXPECT_TRUE(failsWith(attempt([] { return Search(matmul(0, 8, 8), {}, {}).propose(0); }),
                        ErrorCode::invalidArgument, "empty"));
  const auto create = [](const TuneOptions& options) {
    return attempt([&] { return Search(kProblem, hopper(), options).propose(0); });
  };
  EXPECT_TRUE(failsWith(create({.family = "tilde"}), ErrorCode::invalidArgument, "tiled"));
  EXPECT_TRUE(failsWith(create({.family = "depthwise"}), ErrorCode::notApplicable, "channel"));
  EXPECT_TRUE(failsWith(create({.seconds = -1}), ErrorCode::invalidArgument, "seconds is -1"));
}

}  // namespace
}  // namespace wgemm::test
