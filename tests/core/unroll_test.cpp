#include "wgsl/unroll.h"

#include <gtest/gtest.h>

#include "wgemm/error.h"
#include "wgsl/constants.h"

namespace wgemm {
namespace {

TEST(Unroll, ExpandsNestedLoopsIntoBlocks) {
  EXPECT_EQ(unroll("\nconst N = 2u;\n"
                   "// @unroll\nfor (var i = 0u; i < N; i++) {\n"
                   " // @unroll\n for (var j = 0u; j < N - 1u; j++) {\n  f(i, j); // }\n }\n"
                   "}\nafter();\n"),
            "\nconst N = 2u;\n"
            "{ const i = 0u;\n { const j = 0u;\n  f(i, j); // }\n }\n}\n"
            "{ const i = 1u;\n { const j = 0u;\n  f(i, j); // }\n }\n}\nafter();\n");
}

TEST(Unroll, LeavesALoopWhoseConditionIsFalse) {
  const std::string loop = "for (var i = 0u; i < 2u; i++) {\n f(i);\n}\n";
  EXPECT_EQ(unroll("\nconst GO = false;\n// @unroll if GO\n" + loop),
            "\nconst GO = false;\n" + loop);
}

TEST(Unroll, RefusesWhatItWouldGetWrong) {
  for (const char* loop :
       {"for (var i = 1u; i < 2u; i++) {\n}", "for (var i = 0u; i < 2u; i += 2u) {\n}",
        "for (var i = 0u; i < 2u; i++) {\nbreak;\n}", "for (var i = 0u; i < size(); i++) {\n}",
        "for (var i = 0u; i < 2u; i++) {\n", "for (var i = 0u; i < 99999999u; i++) {\n}"}) {
    EXPECT_THROW(unroll(std::string("// @unroll\n") + loop), Error) << loop;
  }
}

TEST(Unroll, LeavesALoopWhoseBoundWasHidden) {
  const std::string source =
      "// @unroll\nfor (var i = 0u; i < 1u; i++) {\n"
      " // @unroll\n for (var j = 0u; j < 2u; j++) {\n  f(i, j);\n }\n}\n";
  EXPECT_EQ(unroll(hideLoopBound(source, "j", "zero()")),
            "{ const i = 0u;\n for (var j = 0u; j < zero() + 2u; j++) {\n  f(i, j);\n }\n}\n");
  EXPECT_THROW(hideLoopBound(source, "k", "zero()"), Error);
}

TEST(Constants, FollowWgslArithmetic) {
  const Constants constants(
      "\nconst A = (B + 3u) / 4u;\nconst B = 2u * 5u;\nconst ON = true;\nconst LOOP = LOOP;");
  EXPECT_EQ(constants.evaluate("A"), 3);
  EXPECT_EQ(constants.evaluate("B - A - 1u + 7u % 4u * 2u"), 12);
  EXPECT_EQ(constants.evaluate("select(A, max(B, 11u), ON) + min(A, B)"), 14);
  for (const char* bad : {"LOOP", "C", "A / 0u", "A - B", "(A", "A << 1u"}) {
    EXPECT_THROW(static_cast<void>(constants.evaluate(bad)), Error) << bad;
  }
}

}  // namespace
}  // namespace wgemm
