#include "gemm/gemm.h"
#include "options/sketch_parts.h"

namespace wgemm::cli::sketching {
namespace {

/// `sizes`, which are in the order of the letters in `from`, in the order of those in `to`.
Sizes reordered(const Sizes& sizes, std::string_view from, std::string_view to) {
  Sizes result;
  for (const char letter : to) result.push_back(sizes[from.find(letter)]);
  return result;
}

struct ConvSketch : ProductSketch {
  void addOptions(const Command& command) {
    static constexpr std::array<std::string_view, 3> kAxes{"batch", "height", "width"};
    command.required("images", "NxCxHxW", "In this order whatever the layout",
                     [this](std::string_view field, const std::string& text) {
                       images = parseSizes(field, text, "NxCxHxW", {4});
                     });
    command.required("filter", "OxHxW", "Output channels, height and width; or OxIxHxW",
                     [this](std::string_view field, const std::string& text) {
                       filter = parseSizes(field, text, "OxHxW or OxIxHxW", {3, 4});
                     });
    addFloatTypes(command, "--b-dtype", "The filter's, if it differs");
    addVarying(command, kAxes);
    addEpilogueFlags(command);
    addSettings(command, settings, given);
  }

  static Sizes outputSizes(const Case& sketched, const Conv2d& conv, const DeviceCaps& caps) {
    const Shape actual = Planner(conv, caps).plan(sketched.sizes()).run.outShape;
    const Shape atMost = valuesOf(Gemm(conv).lower().stored.out.shape);
    Sizes sizes;
    for (std::size_t axis = 0; axis < actual.size(); ++axis) {
      sizes.emplace_back(conv.a.shape[axis].varies ? upTo(atMost[axis]) : Dim(actual[axis]),
                         actual[axis]);
    }
    return sizes;
  }

  [[nodiscard]] Case describe(const DeviceCaps& caps) const {
    Shape oihw = filter;
    if (oihw.size() == 3) oihw.insert(oihw.begin() + 1, images[1] / settings.groups);
    const Sizes nchw{size("batch", images[0]), images[1], size("height", images[2]),
                     size("width", images[3])};
    const FilterLayout filterLayout = settings.filterLayout.value_or(
        settings.layout == Layout::nchw ? FilterLayout::oihw : FilterLayout::ohwi);

    Case result{fmt::format("conv2d {} {} {} {}", fmt::join(images, "x"), fmt::join(oihw, "x"),
                            nameOf(settings.layout), types()),
                settings,
                {}};
    auto& conv = std::get<Conv2d>(result.problem);
    conv.a = addOperand(result, Slot::a, dtype, reordered(nchw, "nchw", nameOf(conv.layout)));
    conv.b = addOperand(result, Slot::b, bDType.value_or(dtype),
                        reordered({oihw.begin(), oihw.end()}, "oihw", nameOf(filterLayout)));
    if (bias) conv.epilogue.bias = addOperand(result, Slot::bias, dtype, {oihw[0]});
    if (addend)
      conv.epilogue.addend =
          addOperand(result, Slot::addend, dtype, outputSizes(result, conv, caps));
    return result;
  }

  Conv2d settings;
  Shape images, filter;
};

}  // namespace

void addConv2d(const Command& command, Sketch& sketch) { addSketch<ConvSketch>(command, sketch); }

}  // namespace wgemm::cli::sketching
