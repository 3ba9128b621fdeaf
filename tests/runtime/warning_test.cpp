// A setting that has no effect is accepted, and named to the context's handler.
#include "devices.h"

namespace wgemm::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class Warnings : public testing::Test {
 protected:
  Warnings() {
    context.onWarning([this](const std::string& message) { warnings.push_back(message); });
  }
  std::vector<std::string> take() { return std::exchange(warnings, {}); }

  const Context context{sharedContext().instance(), sharedContext().device()};
  std::vector<std::string> warnings;
};

TEST_F(Warnings, EachWayInNamesTheSettingOnce) {
  Matmul problem = Square::problem;
  problem.epilogue = {.activation = Activation::relu, .clipMax = 8};
  const auto clipMax = ElementsAre("clipMax has no effect, as the activation is relu, not clip");
  EXPECT_EQ(context.matmul(Square::host, Square::host, problem).floats(), Square::expected);
  EXPECT_THAT(take(), clipMax);
  EXPECT_TRUE(context.tryCompile(problem));
  EXPECT_THAT(take(), clipMax);
  EXPECT_TRUE(context.compileAsync(problem).tryGet());
  EXPECT_THAT(take(), clipMax);
  EXPECT_TRUE(context.tryMeasure(problem, {.seconds = 0}));
  EXPECT_THAT(take(), clipMax);
  EXPECT_TRUE(context.tryTune(problem, {.seconds = 0}));
  EXPECT_THAT(take(), clipMax);
}

TEST_F(Warnings, OnlySettingsThatAreChangedAndUnreadAreNamed) {
  const auto warningsOf = [&](const Matmul& settings) {
    EXPECT_EQ(context.matmul(Square::host, Square::host, settings).floats(), Square::expected);
    return take();
  };
  EXPECT_THAT(warningsOf({}), IsEmpty());
  EXPECT_THAT(warningsOf({.epilogue = {.beta = 0}}), IsEmpty());
  EXPECT_THAT(warningsOf({.epilogue = {.activation = Activation::leakyRelu, .slope = 2}}),
              IsEmpty());
  EXPECT_THAT(warningsOf({.epilogue = {.beta = 2, .slope = 2, .clipMin = 9}}),
              ElementsAre(StartsWith("beta"), StartsWith("slope"), StartsWith("clipMin")));
  EXPECT_THAT(
      warningsOf(
          {.a = {.strides = {1, 2}}, .epilogue = {.bias = Tensor{}}, .out = {.strides = {1, 2}}}),
      ElementsAre(StartsWith("a.strides"), testing::HasSubstr("bias"), StartsWith("out.strides")));
}

TEST_F(Warnings, ATuningEntryWithMisspeltFeaturesIsNamedAndKept) {
  for (const char* features : {"16 KiB", "subgroups, 8 KiB", "f16, subgroups, matrices, 48 KiB"})
    context.addTuning({{{.features = features}}});
  EXPECT_THAT(take(), IsEmpty());
  for (const std::string features : {"f16, subgroup, 48 KiB", "f16,48 KiB", "48 KB", " KiB", ""}) {
    context.addTuning({{{.features = "16 KiB"}, {.features = features}}});
    EXPECT_THAT(take(), ElementsAre(testing::HasSubstr("entries[1].features is \"" + features)));
  }
  EXPECT_EQ(context.tuning().entries.size(), 8U);
}

}  // namespace
}  // namespace wgemm::test
