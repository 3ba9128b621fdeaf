#include <algorithm>

#include "host/attention_reference.h"
#include "host/bound.h"
#include "support/names.h"
#include "support/sort.h"

namespace wgemm {
namespace host {
namespace {

/// Which outputs to check, by their positions in row-major order.
class Sampler {
 public:
  Sampler(const View& out, std::int64_t samples)
      : outputs_(out.count()), count_(samples > 0 ? std::min(samples, outputs_) : outputs_) {
    if (count_ == outputs_) return;
    // Each axis longer than 1 doubles the corners. The last output goes first, so it is never cut.
    chosen_ = {0};
    std::int64_t stride = 1;
    for (std::size_t axis = out.shape.size(); axis-- > 0; stride *= out.shape[axis]) {
      const std::size_t known = chosen_.size();
      if (out.shape[axis] == 1 || std::ssize(chosen_) >= count_) continue;
      for (std::size_t i = 0; i < known; ++i) {
        chosen_.push_back(chosen_[i] + (out.shape[axis] - 1) * stride);
      }
    }
    chosen_.pop_back();
    chosen_.insert(chosen_.begin(), outputs_ - 1);
    while (std::ssize(chosen_) < count_) chosen_.push_back(scattered(chosen_.size()));
    chosen_.resize(static_cast<std::size_t>(count_));
    // In order, so that attention's outputs of one row share their softmax.
    sortBy(chosen_);
  }

  [[nodiscard]] std::int64_t count() const { return count_; }

  [[nodiscard]] std::int64_t operator[](std::int64_t i) const {
    return count_ == outputs_ ? i : chosen_.begin()[i];
  }

 private:
  /// Mixed, since an even step could keep to a few rows or columns of a tile.
  [[nodiscard]] std::int64_t scattered(std::uint64_t i) const {
    std::uint64_t hash = i * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
    return static_cast<std::int64_t>((hash ^ (hash >> 32)) % static_cast<std::uint64_t>(outputs_));
  }

  std::int64_t outputs_, count_;
  std::vector<std::int64_t> chosen_;
};

/// One of the epilogue's operands, which a problem may lack.
class Term {
 public:
  Term(Slot slot, const std::optional<Tensor>& declared, const Operands<HostTensor>& operands) {
    if (declared || operands[slot].present)
      view_.emplace(nameOf(slot), operands[slot]).expectFloats();
  }
  Term() = default;

  /// It has a value for each column or channel of the product or, if `maybeOne`, one for all.
  void followChannels(const Product& product, bool maybeOne) {
    if (!view_) return;
    channelAxis_ = product.channelAxis;
    // Against a 1-D b, several values run along a's rows.
    if (!channelAxis_ && view_->count() != 1 && !product.shape.empty())
      channelAxis_ = product.shape.size() - 1;
    if (maybeOne && view_->count() == 1) channelAxis_.reset();
    view_->expectCountOf({channelAxis_ ? product.shape[*channelAxis_] : 1});
    followsChannels_ = true;
  }
  void broadcastTo(const Shape& shape) {
    if (view_) view_->broadcastTo(shape);
  }

  [[nodiscard]] std::optional<double> at(const Shape& index) const {
    if (!view_) return std::nullopt;
    if (!followsChannels_) return view_->at(view_->offsetAt(index));
    return view_->element(channelAxis_ ? index[*channelAxis_] : 0);
  }

 private:
  std::optional<View> view_;
  bool followsChannels_ = false;
  std::optional<std::size_t> channelAxis_;
};

/// The product with its epilogue.
class Reference {
 public:
  Reference(const Product& product, const Epilogue& epilogue, const Precision& precision,
            Gating gating, const Operands<HostTensor>& operands)
      : product_(product),
        epilogue_(epilogue),
        precision_(precision),
        gating_(gating),
        bias_(Slot::bias, epilogue.bias, operands),
        scale_(Slot::channelScale, epilogue.channelScale, operands),
        multiplier_(Slot::multiplier, epilogue.multiplier, operands),
        residual_(Slot::residual, epilogue.residual, operands),
        shape_(product.shape) {
    if (gating != Gating::none) {
      if (!product.channelAxis || shape_.back() % 2 != 0)
        failInvalid("b.shape is {}; expected an even N with gated", operands.b.shape);
      shape_.back() /= 2;
    }
    if (epilogue.beta != 0) addend_ = {Slot::addend, epilogue.addend, operands};
    if (epilogue.activation == Activation::prelu) slopes_ = {Slot::slopes, Tensor{}, operands};
    bias_.followChannels(product, false);
    scale_.followChannels(product, true);
    slopes_.followChannels(product, true);
    addend_.broadcastTo(product.shape);
    multiplier_.broadcastTo(shape_);
    residual_.broadcastTo(shape_);
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] Bounded at(std::int64_t position) {
    index_.resize(shape_.size());
    for (std::size_t axis = index_.size(); axis-- > 0; position /= shape_[axis]) {
      index_[axis] = position % shape_[axis];
    }
    const std::optional<double> multiplier = multiplier_.at(index_);
    const std::optional<double> residual = residual_.at(index_);
    if (gating_ == Gating::interleaved) index_.back() *= 2;
    Bounded result =
        activate(beforeActivation(), epilogue_, slopes_.at(index_).value_or(epilogue_.slope));
    if (gating_ != Gating::none) {
      index_.back() += gating_ == Gating::halves ? shape_.back() : 1;
      result = multiply(result, beforeActivation());
    }
    if (multiplier) result = multiply(result, {*multiplier});
    if (residual) result = add(result, *residual);
    result.isArbitrary = isSpoilt_;
    return result;
  }

 private:
  [[nodiscard]] Bounded beforeActivation() {
    const Sum exact = product_.at(index_);
    isSpoilt_ = exact.isSpoilt;
    Bounded sum = boundSum(exact, product_.factors, product_.terms, precision_.f16Sums);
    if (const std::optional<double> scale = scale_.at(index_)) sum = multiply(sum, {*scale});
    return scaleAndAdd(sum, epilogue_, bias_.at(index_).value_or(0),
                       addend_.at(index_).value_or(0));
  }

  const Product& product_;
  const Epilogue& epilogue_;
  Precision precision_;
  Gating gating_;
  Term bias_, scale_, multiplier_, residual_, addend_, slopes_;
  Shape shape_, index_;
  bool isSpoilt_ = false;
};

double rounded(double value, DType dtype) {
  if (dtype == DType::i32) return value;
  std::array<std::byte, sizeof(float)> stored{};
  storeFloat(dtype, static_cast<float>(value), stored.data());
  return formatOf(dtype).decode(stored.data(), 0);
}

/// `reference.at(position)` gives each output's exact value and its bound.
Verification compare(const HostTensor& outputs, const Shape& shape, auto reference,
                     std::int64_t samples, bool mayBeIntegers = false) {
  const View out("out", outputs);
  if (out.dtype != DType::i32 || !mayBeIntegers) out.expectFloats();
  if (out.shape != shape) out.failShape(shape);
  const Sampler sampler(out, samples);
  Verification result{.checked = sampler.count()};
  for (std::int64_t i = 0; i < sampler.count(); ++i) {
    const std::int64_t position = sampler[i];
    const double stored = out.element(position);
    const Bounded expected = reference.at(position);
    const auto [error, bound] = deviationOf(stored, out.dtype, expected);
    const double share = error == 0 ? 0 : error / bound;

    if (error > bound) ++result.failures;
    if (!isSame(stored, rounded(expected.value, out.dtype))) ++result.inexact;
    result.maxError = std::max(result.maxError, error);
    if (i == 0 || share > result.maxErrorOverBound) {
      result.maxErrorOverBound = share;
      result.worstIndex = position;
      result.worstValue = stored;
      result.worstReference = expected.value;
    }
  }
  return result;
}

Gating gatingOf(const Matmul& matmul) { return matmul.gated; }
Gating gatingOf(const auto& /*conv*/) { return Gating::none; }

Verification check(const auto& op, const Operands<HostTensor>& operands, std::int64_t samples) {
  const auto product = productOf(op, operands);
  product->activateInput(op.epilogue, operands.a.dtype);
  product->factors.areSplit = op.precision.splitF32 && !op.precision.f16Inputs &&
                              isFloat(operands.b.dtype) &&
                              (operands.a.dtype != DType::f16 || operands.b.dtype != DType::f16);
  const Reference reference(*product, op.epilogue, op.precision, gatingOf(op), operands);
  return compare(operands.out, reference.shape(), reference, samples, isByte(operands.a.dtype));
}

Verification check(const Attention& attention, const Operands<HostTensor>& operands,
                   std::int64_t samples) {
  const AttentionReference reference(attention, operands);
  return compare(operands.out, reference.shape(), reference, samples);
}

}  // namespace
}  // namespace host

Result<Verification> tryVerify(const AnyProblem& problem, const Operands<HostTensor>& operands,
                               std::int64_t samples) {
  return attempt([&] {
    if (samples < 0) failInvalid("samples is {}; expected 0 or more", samples);
    return std::visit([&](const auto& op) { return host::check(op, operands, samples); }, problem);
  });
}

}  // namespace wgemm
