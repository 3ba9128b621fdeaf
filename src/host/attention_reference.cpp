#include "host/attention_reference.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/names.h"

namespace wgemm::host {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// A weight that is rounded to f16 is scaled by 2^6 first, so one this small is still normal.
constexpr double kLeastF16Weight = 0x1p-20;
/// Kernels take keys in fours. Running sums are rescaled only when their largest logit rises, which
/// takes a four that the row sees, so merging parts adds no rescale.
constexpr std::int64_t kKeysPerRescale = 4;
/// For the sink, and for pieces of a problem that begin inside a four.
constexpr double kSpareRescales = 8;
/// WGSL's `exp2` is off by 3 + 2|x| units, and its division by 2.5.
constexpr double kExp2Roundings = 3;
constexpr double kDivisionRoundings = 3;
/// The roundings that grow with a logit's distance below the largest: five in the exponent, and
/// the 2|x| of `exp2`, which counts that distance in powers of two.
constexpr double kExponentRoundings = 8;
/// A running maximum may lag by 2^9 while weights peak at 2^6, which lengthens that distance.
constexpr double kExponentSlack = 24;
/// `exp` of more would overflow, and leave the bound NaN.
constexpr double kLargestExponent = 600;

}  // namespace

AttentionReference::AttentionReference(const Attention& attention,
                                       const Operands<HostTensor>& operands)
    : attention_(attention),
      q_("q", operands.q),
      k_("k", operands.k),
      v_("v", operands.v),
      mayUseF16_(attention.precision.f16Inputs ||
                 (q_.dtype == DType::f16 && k_.dtype == DType::f16 && v_.dtype == DType::f16)) {
  if (attention.mask || operands.mask.present) mask_.emplace("mask", operands.mask);
  if (attention.sinks || operands.sinks.present) sinks_.emplace("sinks", operands.sinks);
  if (attention.kvLengths || operands.kvLengths.present)
    lengths_.emplace("kvLengths", operands.kvLengths);
  checkShapes();
  group_ = q_.shape[1] / k_.shape[1];
  shape_ = {q_.shape[0], q_.shape[1], q_.shape[2], v_.shape[3]};
  scale_ = attention.scale ? *attention.scale : 1 / std::sqrt(static_cast<double>(q_.shape[3]));
}

void AttentionReference::checkShapes() {
  for (const View* view : {&q_, &k_, &v_}) {
    view->expectFloats();
    view->expectRank(4);
  }
  const Shape& q = q_.shape;
  const Shape& k = k_.shape;
  if (k[0] != q[0] || k[3] != q[3]) k_.failShape({q[0], k[1], k[2], q[3]});
  if (k[1] == 0 || q[1] % k[1] != 0)
    failInvalid("q has {} heads and k has {}; expected k's to divide q's", q[1], k[1]);
  if (!std::equal(k.begin(), k.end() - 1, v_.shape.begin()))
    v_.failShape({k[0], k[1], k[2], v_.shape[3]});
  if (mask_) {
    if (mask_->dtype != DType::u8) mask_->expectFloats();
    mask_->broadcastTo({q[0], q[1], q[2], k[2]});
  }
  if (sinks_) {
    sinks_->expectFloats();
    sinks_->broadcastTo({q[1]});
  }
  if (lengths_) {
    if (lengths_->dtype != DType::i32)
      failInvalid("kvLengths.dtype is {}; expected i32", nameOf(lengths_->dtype));
    lengths_->broadcastTo({q[0]});
  }
}

std::optional<Bounded> AttentionReference::logitOf(std::int64_t batch, std::int64_t head,
                                                   std::int64_t query, std::int64_t key) const {
  double added = 0;
  if (mask_) {
    const double value = mask_->at(mask_->offsetAt({batch, head, query, key}));
    if (mask_->dtype == DType::u8 ? value == 0 : value == -kInfinity) return std::nullopt;
    if (mask_->dtype != DType::u8) added = value;
  }
  const bool mayNarrow = attention_.precision.f16Inputs;
  const Factors factors{{q_.dtype, mayNarrow}, {k_.dtype, mayNarrow}};
  const std::int64_t keyAt = k_.offsetAt({batch, head / group_, key});
  Sum sum;
  for (std::int64_t d = 0; d < q_.shape[3]; ++d)
    factors.add(sum, query_[static_cast<std::size_t>(d)], k_.at(keyAt + d * k_.strides[3]));

  const Bounded score = boundSum(sum, factors, q_.shape[3], false);
  Bounded logit{scale_ * score.value, std::abs(scale_) * score.bound};
  const auto round = [&](double count) {
    logit.bound += count * kF32.epsilon * (std::abs(logit.value) + logit.bound);
  };
  round(2);  // The default scale's own, and the multiplication.
  if (const double cap = attention_.softcap; cap != 0) {
    round(4);  // The division, and the multiplication after tanh.
    const Bounded capped =
        activate({logit.value / cap, logit.bound / cap}, {.activation = Activation::tanh}, 0);
    logit = {cap * capped.value, cap * capped.bound};
  }
  if (added != 0) {
    logit.value += added;
    round(1);
  }
  return logit;
}

void AttentionReference::listTerms(std::int64_t row) {
  const std::int64_t query = row % shape_[2];
  const std::int64_t head = row / shape_[2] % shape_[1];
  const std::int64_t batch = row / shape_[2] / shape_[1];
  std::int64_t length = k_.shape[2];
  if (lengths_)
    length = std::clamp<std::int64_t>(std::llround(lengths_->element(batch)), 0, length);
  // As doubles, so that no offset or window can overflow.
  const double position = static_cast<double>(query) +
                          static_cast<double>(attention_.queryOffset.value_or(length - shape_[2]));
  const auto reach = [](std::int64_t side) {
    return side < 0 ? kInfinity : static_cast<double>(side);
  };
  const double first = position - reach(attention_.window[0]);
  const double last = position + (attention_.causal ? 0 : reach(attention_.window[1]));

  row_ = row;
  query_.clear();
  const std::int64_t queryAt = q_.offsetAt({batch, head, query});
  for (std::int64_t d = 0; d < q_.shape[3]; ++d)
    query_.push_back(q_.at(queryAt + d * q_.strides[3]));

  terms_.clear();
  rescales_ = kSpareRescales;
  std::int64_t lastFour = -1;
  for (std::int64_t key = 0; key < length; ++key) {
    if (static_cast<double>(key) < first || static_cast<double>(key) > last) continue;
    const std::optional<Bounded> logit = logitOf(batch, head, query, key);
    if (!logit || logit->value == -kInfinity) continue;
    terms_.push_back({v_.offsetAt({batch, head / group_, key}), *logit});
    if (std::exchange(lastFour, key / kKeysPerRescale) != key / kKeysPerRescale) ++rescales_;
  }
  if (sinks_ && !terms_.empty() && sinks_->element(head) != -kInfinity)
    terms_.push_back({std::nullopt, {sinks_->element(head), 0}});
}

void AttentionReference::weighTerms() {
  double top = -kInfinity;
  for (const Term& term : terms_) top = std::max(top, term.logit.value);
  double total = 0;
  for (const Term& term : terms_) total += std::exp(term.logit.value - top);

  largestWeight_ = 0;
  for (Term& term : terms_) {
    const double below = top - term.logit.value;
    const double doubt =
        term.logit.bound +
        kF32.epsilon * (kExp2Roundings * rescales_ + kExponentRoundings * (below + kExponentSlack));
    term.weight = std::exp(-below) / total;
    term.least = std::exp(-below - doubt) / total;
    term.most = std::exp(std::min(doubt - below, kLargestExponent)) / total;
    largestWeight_ = std::max(largestWeight_, term.most);
  }
}

double AttentionReference::boundOf(double exact) const {
  const Factor factor(v_.dtype, attention_.precision.f16Inputs);
  const double leastNormalShare = mayUseF16_ ? kLeastF16Weight : kF32.minNormal;
  const double flushedWeight = largestWeight_ * leastNormalShare;
  double leastTotal = 0;
  double moved = 0;
  double farthest = 0;
  double magnitude = 0;
  double largest = 0;
  double flushable = 0;
  double all = 0;
  for (const Term& term : terms_) {
    const double size = std::abs(term.value);
    const double distance = std::abs(term.value - exact);
    leastTotal += term.least;
    moved += (term.most - term.weight) * distance;
    farthest = std::max(farthest, distance);
    magnitude += term.most * size;
    largest = std::max(largest, size);
    all += size;
    if (size < factor.minNormal) {
      flushable += term.most * size;
    } else if (term.least < flushedWeight) {
      flushable += std::min(term.most, flushedWeight) * size;
    }
  }
  // However wrong the weights are, they still make an average, so each share has a cap. It alone
  // holds once `most` has been cut short.
  const bool isBounded = leastTotal > 0 && largestWeight_ < std::exp(kLargestExponent / 2);
  const auto share = [&](double sum, double cap) {
    return isBounded ? std::min(sum / leastTotal, cap) : cap;
  };

  // The sum of the values and that of the weights each round once for each key and each rescale.
  const auto keys = static_cast<double>(terms_.size());
  const double ofSum = (keys + rescales_ + kDivisionRoundings) * kF32.epsilon;
  double growth = 1 + ofSum;
  if (mayUseF16_) growth *= 1 + kF16.epsilon;
  if (factor.narrowed) growth *= 1 + kF16.epsilon;
  const double flushed = share(flushable, factor.minNormal + leastNormalShare * all) +
                         std::min(2 * keys * kF32.minNormal, all);
  const double bound = share(moved, farthest) + (growth - 1) * share(magnitude, largest) + flushed;
  return bound + ofSum * (std::abs(exact) + bound);
}

Bounded AttentionReference::at(std::int64_t position) {
  if (position / shape_[3] != row_) {
    listTerms(position / shape_[3]);
    weighTerms();
  }
  const std::int64_t column = position % shape_[3] * v_.strides[3];
  double exact = 0;
  for (Term& term : terms_) {
    if (term.valuesAt) term.value = v_.at(*term.valuesAt + column);
    exact += term.weight * term.value;
  }
  return {exact, terms_.empty() || !std::isfinite(exact) ? 0 : boundOf(exact)};
}

}  // namespace wgemm::host
