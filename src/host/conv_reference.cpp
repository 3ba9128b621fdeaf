#include <numeric>

#include "host/reference.h"
#include "host/winograd_bound.h"
#include "support/names.h"

namespace wgemm::host {
namespace {

/// The attributes of any convolution, with a height of 1 if it has one dimension.
struct Attributes {
  template <class Conv>
  Attributes(const Conv& conv, bool hasOneDimension, FilterLayout usualFilter)
      : layout(conv.layout),
        filterLayout(conv.filterLayout.value_or(usualFilter)),
        padding(conv.padding),
        groups(conv.groups),
        f16Inputs(conv.precision.f16Inputs),
        winograd(conv.precision.winograd && std::ranges::none_of(conv.a.shape, &Dim::fromBuffer)),
        isLine(hasOneDimension) {}

  Layout layout;
  FilterLayout filterLayout;
  Padding padding;
  std::int64_t groups;
  bool f16Inputs, winograd, isLine;
  bool isTransposed = false;
  std::array<std::int64_t, 2> stride{1, 1}, dilation{1, 1}, outputPadding{};
  std::array<std::int64_t, 4> pads{};
};

/// A tensor's four axes, looked up by their letters in its layout's name. That of H may be missing.
struct Axes {
  Axes(const View& view, std::string layout, std::string_view order, bool isLine) {
    view.expectFloats();
    view.expectRank(isLine ? 3 : 4);
    if (isLine) std::erase(layout, 'h');
    for (std::size_t i = 0; i < 4; ++i) {
      position[i] = layout.find(order[i]);
      size[i] = has(i) ? view.shape[position[i]] : 1;
      stride[i] = has(i) ? view.strides[position[i]] : 0;
    }
  }

  [[nodiscard]] bool has(std::size_t axis) const { return position[axis] != std::string::npos; }

  std::array<std::size_t, 4> position{};
  std::array<std::int64_t, 4> size{}, stride{};
};

/// How the filter moves along the height or the width.
struct Window {
  /// Returns the input that a tap meets, which may be padding; or nothing between two inputs.
  [[nodiscard]] std::optional<std::int64_t> source(std::int64_t output, std::int64_t tap) const {
    if (!isTransposed) return output * stride + tap * dilation - padBefore;
    const std::int64_t spread = output + padBefore - tap * dilation;
    return spread % stride == 0 ? std::optional(spread / stride) : std::nullopt;
  }
  /// Returns the most taps that meet an input for one output.
  [[nodiscard]] std::int64_t mostOf(std::int64_t taps) const {
    const std::int64_t period = isTransposed ? stride / std::gcd(stride, dilation) : 1;
    return (taps + period - 1) / period;
  }

  std::int64_t stride, dilation, padBefore, outputs;
  bool isTransposed;
};

void checkAttribute(std::string_view name, std::int64_t value, std::int64_t least) {
  if (value < least || value > kMaxSize) {
    failInvalid("{} is {}; expected {} to 2^31", name, value, least);
  }
}

Window windowOf(const Attributes& conv, std::size_t axis, std::int64_t input, std::int64_t taps) {
  const std::int64_t stride = conv.stride[axis];
  const std::int64_t dilation = conv.dilation[axis];
  checkAttribute("a stride", stride, 1);
  checkAttribute("a dilation", dilation, 1);
  checkAttribute("an output padding", conv.outputPadding[axis], 0);
  checkAttribute("a size of the filter", taps, 1);
  const std::int64_t span = (taps - 1) * dilation + 1;

  if (conv.padding == Padding::sameUpper || conv.padding == Padding::sameLower) {
    const std::int64_t outputs = conv.isTransposed ? input * stride : (input + stride - 1) / stride;
    const std::int64_t excess = conv.isTransposed ? span + conv.outputPadding[axis] - stride
                                                  : (outputs - 1) * stride + span - input;
    const std::int64_t pads = std::max<std::int64_t>(excess, 0);
    const std::int64_t after = conv.padding == Padding::sameUpper ? pads - pads / 2 : pads / 2;
    return {stride, dilation, pads - after, outputs, conv.isTransposed};
  }
  const std::int64_t before = conv.padding == Padding::given ? conv.pads[axis] : 0;
  const std::int64_t after = conv.padding == Padding::given ? conv.pads[axis + 2] : 0;
  checkAttribute("a pad", before, 0);
  checkAttribute("a pad", after, 0);
  if (conv.isTransposed) {
    const std::int64_t outputs =
        (input - 1) * stride + span + conv.outputPadding[axis] - before - after;
    checkAttribute("a size of the output", outputs, 1);
    return {stride, dilation, before, outputs, true};
  }
  const std::int64_t padded = before + input + after;
  if (span > padded) {
    failInvalid("the filter spans {}; expected at most the padded input's {}", span, padded);
  }
  return {stride, dilation, before, (padded - span) / stride + 1, false};
}

class ConvProduct final : public Product {
 public:
  ConvProduct(const Attributes& conv, const Operands<HostTensor>& operands)
      : Product({operands.a.dtype, conv.f16Inputs}, {operands.b.dtype, conv.f16Inputs}),
        images_("a", operands.a),
        filter_("b", operands.b),
        nchw_(images_, std::string(nameOf(conv.layout)), "nchw", conv.isLine),
        oihw_(filter_, std::string(nameOf(conv.filterLayout)), "oihw", conv.isLine),
        rows_(windowOf(conv, 0, nchw_.size[2], oihw_.size[2])),
        columns_(windowOf(conv, 1, nchw_.size[3], oihw_.size[3])),
        hasAllInputs_(conv.filterLayout > FilterLayout::hwio) {
    checkAttribute("groups", conv.groups, 1);
    const auto [outputs, inputs, height, width] = oihw_.size;
    groupInputs_ = hasAllInputs_ ? inputs / conv.groups : inputs;
    groupOutputs_ = hasAllInputs_ ? outputs : outputs / conv.groups;
    if ((hasAllInputs_ ? inputs : outputs) % conv.groups != 0 ||
        groupInputs_ * conv.groups != nchw_.size[1]) {
      failInvalid("a.shape is {} and b.shape is {}; expected channels that make {} equal groups",
                  images_.shape, filter_.shape, conv.groups);
    }
    const std::array sizes{nchw_.size[0], groupOutputs_ * conv.groups, rows_.outputs,
                           columns_.outputs};
    shape.resize(images_.shape.size());
    for (std::size_t i = 0; i < 4; ++i) {
      if (nchw_.has(i)) shape[nchw_.position[i]] = sizes[i];
    }
    terms = groupInputs_ * rows_.mostOf(height) * columns_.mostOf(width);
    channelAxis = nchw_.position[1];
    const auto isPlain = [](const Window& it) { return it.stride == 1 && it.dilation == 1; };
    mayTransform_ = conv.winograd && !conv.isTransposed && conv.groups == 1 && height == 3 &&
                    width == 3 && isPlain(rows_) && isPlain(columns_);
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    const auto& [n, c, h, w] = nchw_.position;
    const std::int64_t firstChannel = index[c] / groupOutputs_ * groupInputs_;
    const std::int64_t weights =
        hasAllInputs_ ? index[c] % groupOutputs_ * oihw_.stride[0] + firstChannel * oihw_.stride[1]
                      : index[c] * oihw_.stride[0];
    Sum sum;
    for (std::int64_t tapY = 0; tapY < oihw_.size[2]; ++tapY) {
      for (std::int64_t tapX = 0; tapX < oihw_.size[3]; ++tapX) {
        const std::optional<std::int64_t> y = rows_.source(nchw_.has(2) ? index[h] : 0, tapY);
        const std::optional<std::int64_t> x = columns_.source(index[w], tapX);
        if (!y || !x) continue;
        // Padding is zeros that are multiplied like any pixel, so a NaN in the filter spreads.
        const bool inside = *y >= 0 && *y < nchw_.size[2] && *x >= 0 && *x < nchw_.size[3];
        const std::int64_t pixel =
            inside ? index[n] * nchw_.stride[0] + *y * nchw_.stride[2] + *x * nchw_.stride[3] : 0;
        const std::int64_t tap = weights + tapY * oihw_.stride[2] + tapX * oihw_.stride[3];
        for (std::int64_t i = 0; i < groupInputs_; ++i) {
          const Bounded value =
              inside ? input(images_.at(pixel + (firstChannel + i) * nchw_.stride[1])) : Bounded{};
          factors.add(sum, value, filter_.at(tap + i * oihw_.stride[1]));
        }
      }
    }
    if (mayTransform_) addTransformed(sum, index, weights);
    return sum;
  }

 private:
  /// Winograd's tiles of 4x4 outputs begin at the output's first row and column.
  void addTransformed(Sum& sum, const Shape& index, std::int64_t weights) const {
    const auto& [n, c, h, w] = nchw_.position;
    const std::int64_t top = index[h] / 4 * 4 - rows_.padBefore;
    const std::int64_t left = index[w] / 4 * 4 - columns_.padBefore;
    for (std::int64_t i = 0; i < groupInputs_; ++i) {
      TilePatch inputs{};
      for (std::int64_t y = std::max<std::int64_t>(top, 0); y < std::min(top + 6, nchw_.size[2]);
           ++y) {
        for (std::int64_t x = std::max<std::int64_t>(left, 0);
             x < std::min(left + 6, nchw_.size[3]); ++x) {
          const Bounded value = input(images_.at(index[n] * nchw_.stride[0] + i * nchw_.stride[1] +
                                                 y * nchw_.stride[2] + x * nchw_.stride[3]));
          inputs.begin()[y - top].begin()[x - left] = std::abs(value.value) + value.bound;
        }
      }
      TileFilter taps{};
      for (std::int64_t tap = 0; tap < 9; ++tap) {
        taps.begin()[tap / 3].begin()[tap % 3] = std::abs(filter_.at(
            weights + i * oihw_.stride[1] + tap / 3 * oihw_.stride[2] + tap % 3 * oihw_.stride[3]));
      }
      sum.transformed += transformedMagnitude(inputs, taps, static_cast<std::size_t>(index[h] % 4),
                                              static_cast<std::size_t>(index[w] % 4));
    }
    sum.isSpoilt = !std::isfinite(sum.transformed);
  }

  View images_, filter_;
  Axes nchw_, oihw_;
  Window rows_, columns_;
  bool
      hasAllInputs_;  ///< The filter's I counts the channels of all groups, and its O those of one.
  std::int64_t groupInputs_ = 0, groupOutputs_ = 0;
  bool mayTransform_ = false;
};

FilterLayout usualFilterOf(Layout layout) {
  return layout == Layout::nchw ? FilterLayout::oihw : FilterLayout::ohwi;
}

/// Copies what is given for the width, or for the height and the width.
void spread(std::string_view field, const Shape& given, bool isLine, std::span<std::int64_t> both) {
  const std::size_t step = isLine ? 2 : 1;
  if (!given.empty() && given.size() * step != both.size())
    failInvalid("{} is {}; expected {} number(s)", field, given, both.size() / step);
  for (std::size_t i = 0; i < given.size(); ++i) both[(i + 1) * step - 1] = given[i];
}

}  // namespace

std::unique_ptr<Product> productOf(const Conv2d& problem, const Operands<HostTensor>& operands) {
  Attributes conv(problem, false, usualFilterOf(problem.layout));
  conv.stride = problem.stride;
  conv.dilation = problem.dilation;
  conv.pads = problem.pads;
  return std::make_unique<ConvProduct>(conv, operands);
}

std::unique_ptr<Product> productOf(const Conv1d& problem, const Operands<HostTensor>& operands) {
  Attributes conv(problem, true, usualFilterOf(problem.layout));
  conv.stride[1] = problem.stride;
  conv.dilation[1] = problem.dilation;
  conv.pads = {0, problem.pads[0], 0, problem.pads[1]};
  return std::make_unique<ConvProduct>(conv, operands);
}

std::unique_ptr<Product> productOf(const ConvTranspose& problem,
                                   const Operands<HostTensor>& operands) {
  Attributes conv(problem, operands.a.shape.size() == 3, FilterLayout::iohw);
  conv.isTransposed = true;
  spread("stride", problem.stride, conv.isLine, conv.stride);
  spread("dilation", problem.dilation, conv.isLine, conv.dilation);
  spread("pads", problem.pads, conv.isLine, conv.pads);
  spread("outputPadding", problem.outputPadding, conv.isLine, conv.outputPadding);
  return std::make_unique<ConvProduct>(conv, operands);
}

}  // namespace wgemm::host
