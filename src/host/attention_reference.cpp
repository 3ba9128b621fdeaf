#include "host/attention_reference.h"

#include <algorithm>
#include <limits>

#include "support/names.h"

namespace wgemm::host {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// A weight that is rounded to f16 is scaled by 2^6 first, so one this small is still normal.
constexpr double kLeastF16Weight = 0x1p-20;
/// Running sums are rescaled at most once for this many keys, and again as parts are merged.
constexpr double kKeysPerRescale = 4;
constexpr double kMerges = 8;
/// The roundings of one `exp2` and of the multiplication by its result.
constexpr double kRescaleRoundings = 4;
/// The roundings that grow with a logit's distance below the largest: three in the exponent, and
/// the two of `exp2`, in units of ln 2.
constexpr double kExponentRoundings = 6;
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
  const std::int64_t queryAt = q_.offsetAt({batch, head, query});
  const std::int64_t keyAt = k_.offsetAt({batch, head / group_, key});
  Sum sum;
  for (std::int64_t d = 0; d < q_.shape[3]; ++d)
    factors.add(sum, q_.at(queryAt + d * q_.strides[3]), k_.at(keyAt + d * k_.strides[3]));

  const Bounded score = boundSum(sum, factors, q_.shape[3], false);
  Bounded logit{scale_ * score.value, std::abs(scale_) * score.bound};
  const auto round = [&](double count) {
    logit.bound += count * kF32.epsilon * (std::abs(logit.value) + logit.bound);
  };
  round(2);  // The default scale's own, and the multiplication.
  if (const double cap = attention_.softcap; cap != 0) {
    round(4);  // The division, and the multiplication after tanh.
    const Bounded capped =
        activate({logit.value / cap, logit.bound / cap}, {.activation = Activation::tanh});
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
  terms_.clear();
  for (std::int64_t key = 0; key < length; ++key) {
    if (static_cast<double>(key) < first || static_cast<double>(key) > last) continue;
    const std::optional<Bounded> logit = logitOf(batch, head, query, key);
    if (logit && logit->value != -kInfinity)
      terms_.push_back({v_.offsetAt({batch, head / group_, key}), *logit});
  }
  if (sinks_ && !terms_.empty() && sinks_->element(head) != -kInfinity)
    terms_.push_back({std::nullopt, {sinks_->element(head), 0}});
}

void AttentionReference::weighTerms() {
  double top = -kInfinity;
  for (const Term& term : terms_) top = std::max(top, term.logit.value);
  double total = 0;
  for (const Term& term : terms_) total += std::exp(term.logit.value - top);

  const double rescales = static_cast<double>(k_.shape[2]) / kKeysPerRescale + kMerges;
  largestWeight_ = 0;
  for (Term& term : terms_) {
    const double below = top - term.logit.value;
    const double doubt =
        term.logit.bound + kF32.epsilon * (kRescaleRoundings * rescales +
                                           kExponentRoundings * (below + kExponentSlack));
    term.weight = std::exp(-below) / total;
    term.least = std::exp(-below - doubt) / total;
    term.most = std::exp(std::min(doubt - below, kLargestExponent)) / total;
    largestWeight_ = std::max(largestWeight_, term.most);
  }
}

Bounded AttentionReference::at(std::int64_t position) {
  if (position / shape_[3] != row_) {
    listTerms(position / shape_[3]);
    weighTerms();
  }
  const std::int64_t column = position % shape_[3] * v_.strides[3];
  const auto valueOf = [&](const Term& term) {
    return term.value ? v_.at(*term.value + column) : 0;
  };
  double exact = 0;
  for (const Term& term : terms_) exact += term.weight * valueOf(term);
  if (terms_.empty() || !std::isfinite(exact)) return {exact, 0};

  // A wrong weight moves the output toward or away from its value, and never past all the values.
  double leastTotal = 0;
  double moved = 0;
  double farthest = 0;
  double magnitude = 0;
  double largest = 0;
  double flushable = 0;
  double all = 0;
  const Factor factor(v_.dtype, attention_.precision.f16Inputs);
  const double flushedWeight = largestWeight_ * (mayUseF16_ ? kLeastF16Weight : kF32.minNormal);
  for (const Term& term : terms_) {
    const double value = valueOf(term);
    const double size = std::abs(value);
    leastTotal += term.least;
    moved += (term.most - term.weight) * std::abs(value - exact);
    farthest = std::max(farthest, std::abs(value - exact));
    magnitude += term.most * size;
    largest = std::max(largest, size);
    all += size;
    if (size < factor.minNormal || term.least < flushedWeight)
      flushable +=
          (size < factor.minNormal ? term.most : std::min(term.most, flushedWeight)) * size;
  }
  // `most` stands for the weights' upper bound, which is the farther one, unless it was cut short.
  const bool isBounded = leastTotal > 0 && largestWeight_ < std::exp(kLargestExponent / 2);
  const auto share = [&](double sum, double cap) {
    return isBounded ? std::min(sum / leastTotal, cap) : cap;
  };

  // The sums of the values and of the weights each round once for each key, and then are divided.
  const auto keys = static_cast<double>(terms_.size());
  double growth = 1 + 2 * (keys + kMerges + 3) * kF32.epsilon;
  if (mayUseF16_) growth *= 1 + kF16.epsilon;
  if (factor.narrowed) growth *= 1 + kF16.epsilon;
  const double underflow = std::min(2 * keys * kF32.minNormal, all);
  return {exact, share(moved, farthest) + (growth - 1) * share(magnitude, largest) +
                     share(flushable, largest) + underflow};
}

}  // namespace wgemm::host
