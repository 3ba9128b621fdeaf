#include "host/reference.h"
#include "support/names.h"

namespace wgemm::host {
namespace {

/// A 4-D tensor's axes, looked up by their letters in its layout's name.
struct Axes {
  Axes(const View& view, std::string_view layout, std::string_view order) {
    view.expectFloats();
    view.expectRank(4);
    for (std::size_t i = 0; i < 4; ++i) {
      position[i] = layout.find(order[i]);
      size[i] = view.shape[position[i]];
      stride[i] = view.strides[position[i]];
    }
  }

  std::array<std::size_t, 4> position{};
  std::array<std::int64_t, 4> size{}, stride{};
};

/// How the filter moves along the height or the width.
struct Window {
  [[nodiscard]] std::int64_t source(std::int64_t output, std::int64_t tap) const {
    return output * stride + tap * dilation - padBefore;
  }

  std::int64_t stride, dilation, padBefore, outputs;
};

void checkAttribute(std::string_view name, std::int64_t value, std::int64_t least) {
  if (value < least || value > kMaxSize) {
    failInvalid("{} is {}; expected {} to 2^31", name, value, least);
  }
}

Window windowOf(const Conv2d& conv, std::size_t axis, std::int64_t input, std::int64_t taps) {
  const std::int64_t stride = conv.stride[axis];
  const std::int64_t dilation = conv.dilation[axis];
  checkAttribute("a stride", stride, 1);
  checkAttribute("a dilation", dilation, 1);
  checkAttribute("a size of the filter", taps, 1);
  const std::int64_t span = (taps - 1) * dilation + 1;

  if (conv.padding == Padding::sameUpper || conv.padding == Padding::sameLower) {
    const std::int64_t outputs = (input + stride - 1) / stride;
    const std::int64_t pads = std::max<std::int64_t>((outputs - 1) * stride + span - input, 0);
    const std::int64_t after = conv.padding == Padding::sameUpper ? pads - pads / 2 : pads / 2;
    return {stride, dilation, pads - after, outputs};
  }
  const std::int64_t before = conv.padding == Padding::given ? conv.pads[axis] : 0;
  const std::int64_t after = conv.padding == Padding::given ? conv.pads[axis + 2] : 0;
  checkAttribute("a pad", before, 0);
  checkAttribute("a pad", after, 0);
  const std::int64_t padded = before + input + after;
  if (span > padded) {
    failInvalid("the filter spans {}; expected at most the padded input's {}", span, padded);
  }
  return {stride, dilation, before, (padded - span) / stride + 1};
}

FilterLayout filterLayoutOf(const Conv2d& conv) {
  return conv.filterLayout.value_or(conv.layout == Layout::nchw ? FilterLayout::oihw
                                                                : FilterLayout::ohwi);
}

class Convolution final : public Product {
 public:
  Convolution(const Conv2d& conv, const Operands<HostTensor>& operands)
      : Product({operands.a.dtype, conv.precision.f16Inputs},
                {operands.b.dtype, conv.precision.f16Inputs}),
        images_("a", operands.a),
        filter_("b", operands.b),
        nchw_(images_, nameOf(conv.layout), "nchw"),
        oihw_(filter_, nameOf(filterLayoutOf(conv)), "oihw"),
        rows_(windowOf(conv, 0, nchw_.size[2], oihw_.size[2])),
        columns_(windowOf(conv, 1, nchw_.size[3], oihw_.size[3])),
        groups_(conv.groups) {
    checkAttribute("groups", groups_, 1);
    const auto [outChannels, groupChannels, height, width] = oihw_.size;
    if (outChannels % groups_ != 0 || groupChannels * groups_ != nchw_.size[1]) {
      failInvalid("a.shape is {} and b.shape is {}; expected channels that make {} equal groups",
                  images_.shape, filter_.shape, groups_);
    }
    const std::array sizes{nchw_.size[0], outChannels, rows_.outputs, columns_.outputs};
    shape.resize(4);
    for (std::size_t i = 0; i < 4; ++i) shape[nchw_.position[i]] = sizes[i];
    terms = groupChannels * height * width;
    channelAxis = nchw_.position[1];
  }

  [[nodiscard]] Sum at(const Shape& index) const override {
    const auto& [n, c, h, w] = nchw_.position;
    const auto& [outChannels, groupChannels, height, width] = oihw_.size;
    const std::int64_t firstChannel = index[c] / (outChannels / groups_) * groupChannels;
    Sum sum;
    for (std::int64_t tapY = 0; tapY < height; ++tapY) {
      for (std::int64_t tapX = 0; tapX < width; ++tapX) {
        const std::int64_t y = rows_.source(index[h], tapY);
        const std::int64_t x = columns_.source(index[w], tapX);
        // Padding is zeros that are multiplied like any pixel, so a NaN in the filter spreads.
        const bool inside = y >= 0 && y < nchw_.size[2] && x >= 0 && x < nchw_.size[3];
        const std::int64_t pixel =
            index[n] * nchw_.stride[0] + y * nchw_.stride[2] + x * nchw_.stride[3];
        const std::int64_t tap =
            index[c] * oihw_.stride[0] + tapY * oihw_.stride[2] + tapX * oihw_.stride[3];
        for (std::int64_t i = 0; i < groupChannels; ++i) {
          factors.add(sum, inside ? images_.at(pixel + (firstChannel + i) * nchw_.stride[1]) : 0,
                      filter_.at(tap + i * oihw_.stride[1]));
        }
      }
    }
    return sum;
  }

 private:
  View images_, filter_;
  Axes nchw_, oihw_;
  Window rows_, columns_;
  std::int64_t groups_;
};

}  // namespace

std::unique_ptr<Product> productOf(const Conv2d& problem, const Operands<HostTensor>& operands) {
  return std::make_unique<Convolution>(problem, operands);
}

}  // namespace wgemm::host
