#include "gemm/gemm.h"
#include "options/sketch_parts.h"

namespace wgemm::cli::sketching {
namespace {

/// `sizes`, which are in the order of the letters in `from`, in the order of those in `to`. Three
/// sizes have no h.
Sizes reordered(const Sizes& sizes, std::string from, std::string_view to) {
  if (sizes.size() == 3) std::erase(from, 'h');
  Sizes result;
  for (const char letter : to) {
    if (from.find(letter) != std::string::npos) result.push_back(sizes[from.find(letter)]);
  }
  return result;
}

/// How the sizes of one kind of convolution are typed.
struct ConvForm {
  const char *command, *images, *filter, *filterHelp;
  std::size_t leastRank, mostRank;
};

constexpr ConvForm formOf(const Conv1d& /*conv*/) {
  return {"conv1d", "NxCxW", "OxW", "Output channels and taps; or OxIxW", 3, 3};
}
constexpr ConvForm formOf(const Conv2d& /*conv*/) {
  return {"conv2d", "NxCxHxW", "OxHxW", "Output channels, height and width; or OxIxHxW", 4, 4};
}
constexpr ConvForm formOf(const ConvTranspose& /*conv*/) {
  return {"conv-transpose", "NxCx[Hx]W", "Ox[Hx]W", "All output channels, and the taps", 3, 4};
}

template <class Conv>
struct ConvSketch : ProductSketch {
  void addOptions(const Command& command) {
    static constexpr std::array<std::string_view, 4> kAxes{"height", "width", "batch", "length"};
    const ConvForm form = formOf(settings);
    command.required("images", form.images, "In this order whatever the layout",
                     [this, form](std::string_view field, const std::string& text) {
                       images =
                           parseSizes(field, text, form.images, {form.leastRank, form.mostRank});
                     });
    command.required("filter", form.filter, form.filterHelp,
                     [this, form](std::string_view field, const std::string& text) {
                       filter = parseSizes(field, text, form.filter,
                                           {form.leastRank - 1, form.leastRank, form.mostRank});
                     });
    addFloatTypes(command, "--b-dtype", "The filter's, if it differs");
    const std::size_t first = form.mostRank == 3 ? 2 : 0;
    addVarying(command, Names(kAxes).subspan(first, (form.leastRank == 3 ? 4 : 3) - first));
    addEpilogueFlags(command);
    addSettings(command, settings, given);
  }

  static Sizes outputSizes(const Case& sketched, Conv conv, const DeviceCaps& caps) {
    conv.epilogue = {};
    const Operands<Placement> given{.a = sketched.sizes().a};
    const Shape actual = Planner(conv, caps).plan(given).run.outShape;
    const Shape atMost = valuesOf(Gemm(conv).lower().stored.out.shape);
    Sizes sizes;
    for (std::size_t axis = 0; axis < actual.size(); ++axis) {
      sizes.emplace_back(conv.a.shape[axis].varies ? upTo(atMost[axis]) : Dim(actual[axis]),
                         actual[axis]);
    }
    return sizes;
  }

  /// Returns the images' sizes in the order NCHW.
  [[nodiscard]] Sizes imageSizes() const {
    const bool isLine = images.size() == 3;
    for (const std::string_view axis : {"height", "width", "length"}) {
      if (largest.contains(axis) && isLine != (axis == "length"))
        failInvalid("--vary has {}; expected batch or {}", axis,
                    isLine ? "length" : "height or width");
    }
    Sizes sizes{size("batch", images[0]), images[1], size(isLine ? "length" : "height", images[2])};
    if (!isLine) sizes.push_back(size("width", images[3]));
    return sizes;
  }

  /// Returns the filter's sizes in the order OIHW, with all groups' output channels.
  [[nodiscard]] Shape filterSizes() const {
    Shape oihw = filter;
    if (oihw.size() + 1 == images.size())
      oihw.insert(oihw.begin() + 1, images[1] / settings.groups);
    if (oihw.size() != images.size()) {
      failInvalid("filter is {}; expected {}, as images is {}", fmt::join(filter, "x"),
                  images.size() == 3 ? "OxW" : "OxHxW", fmt::join(images, "x"));
    }
    return oihw;
  }

  [[nodiscard]] Case describe(const DeviceCaps& caps) const {
    Shape oihw = filterSizes();
    const std::int64_t channels = oihw[0];
    Case result{fmt::format("{} {} {} {} {}", formOf(settings).command, fmt::join(images, "x"),
                            fmt::join(oihw, "x"), nameOf(settings.layout), types()),
                settings,
                {}};
    auto& conv = std::get<Conv>(result.problem);
    conv.a =
        addOperand(result, Slot::a, dtype, reordered(imageSizes(), "nchw", nameOf(conv.layout)));
    if constexpr (std::same_as<Conv, ConvTranspose>) fitToRank(conv, images.size());
    const FilterLayout filterLayout = filterLayoutOf(conv);
    if (filterLayout > FilterLayout::hwio) {
      if (channels % conv.groups != 0)
        failInvalid("--groups is {}; expected it to divide the {} output channels", conv.groups,
                    channels);
      oihw[0] /= conv.groups;
      oihw[1] *= conv.groups;
    }
    conv.b = addOperand(result, Slot::b, bDType.value_or(dtype),
                        reordered({oihw.begin(), oihw.end()}, "oihw", nameOf(filterLayout)));
    addTerms(result, conv.epilogue, dtype, channels,
             [&](Slot /*slot*/) { return outputSizes(result, conv, caps); });
    return result;
  }

  Conv settings;
  Shape images, filter;
};

}  // namespace

void addConv1d(const Command& command, Sketch& sketch) {
  addSketch<ConvSketch<Conv1d>>(command, sketch);
}

void addConv2d(const Command& command, Sketch& sketch) {
  addSketch<ConvSketch<Conv2d>>(command, sketch);
}

void addConvTranspose(const Command& command, Sketch& sketch) {
  addSketch<ConvSketch<ConvTranspose>>(command, sketch);
}

}  // namespace wgemm::cli::sketching
