#include "plan/select.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/fail.h"

namespace wgemm {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
/// Another shader is worth its compile time if some size gets this much faster.
constexpr double kWorthwhileGain = 1.12;

/// From the least of a size to its largest, in at most `count` steps of equal ratio.
std::vector<std::int64_t> ladder(const Size& size, int count) {
  std::vector<std::int64_t> values{size.value};
  if (size.fixed() || size.value <= size.factor) return values;
  const double range = static_cast<double>(size.value) / static_cast<double>(size.factor);
  const double ratio = std::max(2.0, std::pow(range, 1.0 / (count - 1)));
  for (double multiple = 1; multiple * 1.01 < range; multiple *= ratio) {
    values.push_back(std::llround(multiple) * size.factor);
  }
  return values;
}

/// Sizes that stand for all that the product can take, the largest first.
std::vector<ProblemShape> samplesOf(const Product& product) {
  const std::array sizes{product.batch(), product.m(), product.n(), product.k()};
  constexpr std::array kStepsByVarying{1, 13, 7, 4, 3};
  const int count =
      kStepsByVarying[static_cast<std::size_t>(4 - std::ranges::count_if(sizes, &Size::fixed))];
  std::vector<ProblemShape> samples;
  for (const std::int64_t batch : ladder(sizes[0], count)) {
    for (const std::int64_t m : ladder(sizes[1], count)) {
      for (const std::int64_t n : ladder(sizes[2], count)) {
        for (const std::int64_t k : ladder(sizes[3], count)) samples.push_back({batch, m, n, k});
      }
    }
  }
  return samples;
}

[[noreturn]] void failWithoutKernel(const std::vector<Candidate>& candidates,
                                    const Target& target) {
  for (const Candidate& candidate : candidates) {
    const Failure* failure = candidate.kernel ? target.failure(candidate.needs()) : nullptr;
    if (failure == nullptr) continue;
    fail(ErrorCode::compileFailed, "{} {}, and no other kernel is left: {}", failure->needs,
         symptomOf(*failure), failure->message);
  }
  const Candidate& last = candidates.back();
  fail(ErrorCode::notApplicable, "the kernel {} does not apply: {}", last.baseName, last.refusal);
}

class Selector {
 public:
  Selector(std::vector<Algorithm> algorithms, const Forms& largest, const Target& target,
           ShaderSet& shaders)
      : algorithms_(std::move(algorithms)),
        largest_(&largest),
        target_(&target),
        shaders_(&shaders) {
    std::vector<ProblemShape> samples = samplesOf(largest[Form::plain]);
    addTunedSamples(samples);
    best_.assign(samples.size(), kNever);
    costs_.resize(algorithms_.size());
    for (const ProblemShape& sample : samples) {
      Ranking ranking(target.profile);
      for (const Algorithm& algorithm : algorithms_) {
        ranking.add(algorithm, inForm(sample, algorithm.candidate->kernel->form(), largest));
      }
      const std::vector<Rank> ranks = ranking.ranks();
      for (std::size_t index = 0; index < ranks.size(); ++index) {
        costs_[index].push_back(ranks[index].seconds);
      }
      if (atLargest_.empty()) atLargest_ = ranks;
    }
    preferTuned(samples);
  }

  /// Adds the algorithm that most lowers the geometric mean of the samples' costs, among those that
  /// are `eligible`. False if none is left that is worth it.
  template <class Eligible>
  bool addBest(const Eligible& eligible) {
    std::size_t best = 0;
    double bestGain = -kNever;
    for (std::size_t index = 0; index < algorithms_.size(); ++index) {
      if (!eligible(algorithms_[index]) || costs_[index].empty() || gain(index) <= bestGain)
        continue;
      best = index;
      bestGain = gain(index);
    }
    if (bestGain == -kNever) return false;

    const std::vector<double> costs = std::exchange(costs_[best], {});
    const std::size_t before = shaders_->shaders.size();
    std::optional<Route> route =
        Route::create(algorithms_[best], atLargest_[best].slices, *largest_, *target_, *shaders_);
    if (shaders_->shaders.size() > Planner::kMaxShaders) {
      shaders_->shaders.resize(before);
      return false;
    }
    if (!route) return addBest(eligible);
    routes.push_back(std::move(*route));
    std::ranges::transform(best_, costs, best_.begin(),
                           [](double x, double y) { return std::min(x, y); });
    return true;
  }

  std::vector<Route> routes;

 private:
  void addTunedSamples(std::vector<ProblemShape>& samples) const {
    const ProblemShape most = samples.front();
    for (const Algorithm& algorithm : algorithms_) {
      const auto isCovered = [&](const ProblemShape& e) {
        return algorithm.candidate->isTunedFor(e);
      };
      const std::optional<ProblemShape>& bucket = algorithm.candidate->tunedFor;
      if (!bucket || std::ranges::any_of(samples, isCovered)) continue;
      samples.push_back({std::min(bucket->batch, most.batch), std::min(bucket->m, most.m),
                         std::min(bucket->n, most.n), std::min(bucket->k, most.k)});
    }
  }

  /// What was measured to be fastest is worth a shader, whatever the estimates say.
  void preferTuned(const std::vector<ProblemShape>& samples) {
    for (std::size_t index = 0; index < algorithms_.size(); ++index) {
      for (std::size_t sample = 0; sample < samples.size(); ++sample) {
        if (!algorithms_[index].candidate->isTunedFor(samples[sample])) continue;
        double least = kNever;
        for (const std::vector<double>& costs : costs_) least = std::min(least, costs[sample]);
        costs_[index][sample] = least / (kWorthwhileGain * kWorthwhileGain);
      }
    }
  }

  [[nodiscard]] double gain(std::size_t index) const {
    double sum = 0;
    bool worthwhile = routes.empty();
    for (std::size_t sample = 0; sample < best_.size(); ++sample) {
      const double cost = costs_[index][sample];
      if (cost >= best_[sample]) continue;
      sum += std::log((routes.empty() ? 1 : best_[sample]) / cost);
      worthwhile = worthwhile || best_[sample] > cost * kWorthwhileGain;
    }
    return worthwhile ? sum : -kNever;
  }

  std::vector<Algorithm> algorithms_;
  const Forms* largest_;
  const Target* target_;
  ShaderSet* shaders_;
  std::vector<Rank> atLargest_;
  /// By algorithm and sample; empty once a algorithm is used.
  std::vector<std::vector<double>> costs_;
  std::vector<double> best_;  ///< By sample, over the routes so far.
};

}  // namespace

ProblemShape inForm(ProblemShape sample, Form form, const Forms& largest) {
  if (form == Form::transposed) std::swap(sample.m, sample.n);
  if (form != Form::channelwise) return sample;
  // Its axes do not match the plain form's, so give it the same share of the largest output.
  const auto outputs = [](const ProblemShape& e) {
    return static_cast<double>(e.batch) * static_cast<double>(e.m) * static_cast<double>(e.n);
  };
  ProblemShape scaled = shapeOf(largest[form]);
  const double share = outputs(sample) / std::max(outputs(scaled), 1.0);
  scaled.batch = static_cast<std::int64_t>(std::ceil(static_cast<double>(scaled.batch) * share));
  return scaled;
}

std::vector<Route> selectRoutes(const std::vector<Candidate>& candidates, const Forms& largest,
                                const Target& target, ShaderSet& shaders) {
  std::vector<Algorithm> algorithms = algorithmsOf(candidates);
  if (algorithms.empty()) failWithoutKernel(candidates, target);
  const Limits& limits = target.caps.limits;
  const Product& plain = largest[Form::plain];
  const std::optional<Shape> floor = smallestPiece(plain, limits, 0);
  const bool cutsK = floor && floor->back() != kNeverCut;
  const bool onlySplit = cutsK && std::ranges::all_of(plain.extents, &Size::fixed);

  // A route through scratch is the only one that can cut k, or join operands that lie far apart.
  // It may never be the fastest, so it is chosen by itself.
  std::vector<Route> routes;
  if (!onlySplit && (cutsK || mayLieApart(plain, limits, kRoles))) {
    Selector fallback(algorithms, largest, target, shaders);
    fallback.addBest([](const Algorithm& algorithm) { return algorithm.split; });
    routes = std::move(fallback.routes);
  }
  Selector selector(std::move(algorithms), largest, target, shaders);
  while (
      selector.addBest([&](const Algorithm& algorithm) { return algorithm.split || !onlySplit; })) {
  }
  routes.insert(routes.begin(), selector.routes.begin(), selector.routes.end());
  if (routes.empty()) {
    fail(ErrorCode::limitExceeded,
         "the operands cannot be cut into pieces within maxStorageBufferBindingSize, {} bytes",
         bindingLimit(limits));
  }
  return routes;
}

}  // namespace wgemm
