// Fits the cost model's coefficients to a recording, and prints src/cost/coefficients.cpp.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "contest.h"
#include "least_squares.h"

namespace wgemm::selection {
namespace {

/// A coefficient, and the guess that the fit starts from and is drawn towards.
template <class Owner>
struct Field {
  std::string_view name;
  double Owner::* member;
  double guess;
};

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): nothing else gives a member's name.
#define FIELD(owner, name, guess) \
  Field<owner> { #name, &owner::name, guess }
constexpr std::array kLoopFields{
    FIELD(LoopCoefficients, registerShare, 0.9),  FIELD(LoopCoefficients, registerBase, 10),
    FIELD(LoopCoefficients, instruction, 1.5),    FIELD(LoopCoefficients, workgroupByte, 1.2),
    FIELD(LoopCoefficients, lookup, 1),           FIELD(LoopCoefficients, epilogue, 0.5),
    FIELD(LoopCoefficients, stepLatency, 0.5),    FIELD(LoopCoefficients, missLatency, 0.5),
    FIELD(LoopCoefficients, exposedTransit, 0.6), FIELD(LoopCoefficients, stall, 0.8),
    FIELD(LoopCoefficients, epilogueStall, 8),
};
constexpr std::array kFields{
    FIELD(Coefficients, registerDoubt, 0.1),     FIELD(Coefficients, spill, 5),
    FIELD(Coefficients, longCode, 2e-5),         FIELD(Coefficients, rolledSum, 0.003),
    FIELD(Coefficients, loneLargeBlock, 0.4),    FIELD(Coefficients, storageByte, 0.5),
    FIELD(Coefficients, partialLineByte, 0.005), FIELD(Coefficients, storedRow, 1),
    FIELD(Coefficients, firstLatency, 0.2),      FIELD(Coefficients, laterRead, 0.4),
    FIELD(Coefficients, tailWait, 0.8),          FIELD(Coefficients, acrossSteps, 2),
    FIELD(Coefficients, acrossLatency, 0.7),     FIELD(Coefficients, partsOverlap, 0.2),
    FIELD(Coefficients, waitingOverlap, 0.5),    FIELD(Coefficients, memoryOverlap, 0.5),
    FIELD(Coefficients, missedByte, 1),          FIELD(Coefficients, cachedByte, 0.3),
    FIELD(Coefficients, writtenByte, 1.5),       FIELD(Coefficients, partialSumByte, 1),
    FIELD(Coefficients, narrowStore, 0.5),       FIELD(Coefficients, seamBytes, 32),
    FIELD(Coefficients, burstOverhead, 16),      FIELD(Coefficients, launch, 1),
    FIELD(Coefficients, passLaunch, 1),          FIELD(Coefficients, sliceLatency, 0.15),
};
#undef FIELD
constexpr std::size_t kCount = Coefficients{}.loops.size() * kLoopFields.size() + kFields.size();
static_assert(sizeof(Coefficients) == kCount * sizeof(double), "every coefficient is fitted");

/// The beginnings of the names of those to fit, as in "loops.2". The rest keep their values.
using Chosen = std::span<char* const>;

/// Calls `visit(value, guess)` for each that is chosen, or for all if none is.
void forEachChosen(Coefficients& all, Chosen chosen, const auto& visit) {
  const auto offer = [&](const std::string& name, double& value, double guess) {
    const auto begins = [&](const char* prefix) { return name.starts_with(prefix); };
    if (chosen.empty() || std::ranges::any_of(chosen, begins)) visit(value, guess);
  };
  for (std::size_t loop = 0; loop < all.loops.size(); ++loop) {
    for (const auto& field : kLoopFields)
      offer(fmt::format("loops.{}.{}", loop, field.name), all.loops[loop].*field.member,
            field.guess);
  }
  for (const auto& field : kFields) offer(std::string(field.name), all.*field.member, field.guess);
}

/// `logs` has the logarithm of each coefficient over its guess, which keeps them all positive.
Coefficients coefficientsOf(const Vector& logs, Chosen chosen) {
  Coefficients all = kFitted;
  auto next = logs.begin();
  forEachChosen(all, chosen,
                [&](double& value, double guess) { value = guess * std::exp(*next++); });
  return all;
}

/// Keeps a coefficient that the timings say little about near its guess.
constexpr double kDrawToGuess = 0.05;
/// An error that all kernels of a contest share changes no choice, so it counts for less.
constexpr double kSharedError = 0.3;
/// Kernels whose estimates differ by this share are about as likely to be chosen.
constexpr double kSoftness = 0.025;
constexpr double kLossWeight = 1.5;

/// The errors of the estimates, with most weight on kernels that are fast or that seem so.
void addErrors(const Contest& contest, const Vector& estimates, Vector& residuals) {
  const double fastest = std::log(contest.fastest().timing.seconds);
  Vector errors;
  Vector weights;
  double total = 0;
  double mean = 0;
  for (const Contest::Entry& entry : contest.entries) {
    const double measured = std::log(entry.timing.seconds);
    errors.push_back(estimates[errors.size()] - measured);
    total += weights.emplace_back(std::exp(1.5 * (fastest - measured)));
    mean += weights.back() * errors.back();
  }
  mean /= total;
  residuals.push_back(kSharedError * mean);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    residuals.push_back(std::sqrt(weights[i] / total) * (errors[i] - mean));
  }
}

/// The time that the choice loses against the fastest kernel, smoothed so that it has a slope.
double lossOf(const Contest& contest, const Vector& estimates) {
  const double least = std::ranges::min(estimates);
  double total = 0;
  double loss = 0;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const Contest::Entry& entry = contest.entries[i];
    const double chance = std::exp((least - estimates[i]) / kSoftness);
    total += chance;
    loss += chance * std::log(entry.timing.seconds / contest.fastest().timing.seconds);
  }
  return loss / total;
}

/// Where matrices apply, the other kernels also have a contest among themselves.
std::vector<Contest> fittedContests(const Recording& recording, const Target& whole,
                                    const Target& plain) {
  std::vector<Contest> contests = contestsOf(recording, false, plain);
  const auto usesMatrices = [](const Contest::Entry& entry) {
    return entry.counts.mainloop >= OpCounts::kMatrices;
  };
  for (Contest& contest : contestsOf(recording, false, whole)) {
    if (std::ranges::any_of(contest.entries, usesMatrices)) contests.push_back(std::move(contest));
  }
  return contests;
}

Coefficients fit(std::span<const Contest> contests, Chosen chosen) {
  Vector start;
  Coefficients counted{};
  forEachChosen(counted, chosen, [&](double& /*value*/, double /*guess*/) { start.push_back(0); });
  if (start.empty()) throw std::invalid_argument("no coefficient has such a name");

  const auto residuals = [&](double lossWeight) {
    return [&, lossWeight](const Vector& logs) {
      const Coefficients coefficients = coefficientsOf(logs, chosen);
      Vector all;
      for (const double log : logs) all.push_back(kDrawToGuess * log);
      for (const Contest& contest : contests) {
        Vector estimates;
        for (const Contest::Entry& entry : contest.entries) {
          estimates.push_back(std::log(contest.estimate(entry, coefficients)));
        }
        addErrors(contest, estimates, all);
        all.push_back(lossWeight * lossOf(contest, estimates));
      }
      return all;
    };
  };
  // The loss has many local minima, so it only refines a fit of the times.
  const Vector ofTimes = leastSquares(start, residuals(0), 6);
  return coefficientsOf(leastSquares(ofTimes, residuals(kLossWeight), 12), chosen);
}

void print(const Coefficients& all) {
  fmt::print(
      "// Written by `./run bench selection fit`.\n#include \"cost/coefficients.h\"\n\n"
      "namespace wgemm {{\n\n// clang-format off\nconst Coefficients kFitted{{\n  .loops = {{{{\n");
  for (const LoopCoefficients& loop : all.loops) {
    fmt::print("    {{\n");
    for (const auto& field : kLoopFields) {
      fmt::print("      .{} = {:.3g},\n", field.name, loop.*field.member);
    }
    fmt::print("    }},\n");
  }
  fmt::print("  }}}},\n");
  for (const auto& field : kFields) fmt::print("  .{} = {:.3g},\n", field.name, all.*field.member);
  fmt::print("}};\n// clang-format on\n\n}}  // namespace wgemm\n");
}

}  // namespace
}  // namespace wgemm::selection

int main(int count, char** arguments) {
  using namespace wgemm;
  using namespace wgemm::selection;
  if (count < 2) {
    std::fputs("Usage: fit_cost_model RECORDING [NAME...]\n", stderr);
    return 2;
  }
  try {
    const Recording recording = readRecording(arguments[1]);
    const Target whole(recording.caps);
    const Target plain(withoutMatrices(recording.caps));
    print(fit(fittedContests(recording, whole, plain), {arguments + 2, arguments + count}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", arguments[1], error.what());
    return 1;
  }
}
