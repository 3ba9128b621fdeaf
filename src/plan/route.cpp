#include "plan/route.h"

#include <algorithm>

#include "plan/partials.h"

namespace wgemm {

bool mayLieApart(const Product& product, const Limits& limits, std::span<const Slot> roles) {
  return limits.maxBufferSize > bindingLimit(limits) && std::ranges::any_of(roles, [&](Slot role) {
           return product.has(role) && product[role].sharesOutputBuffer;
         });
}

std::optional<Route> Route::create(const Algorithm& algorithm, int slices, const Forms& forms,
                                   const Target& target, ShaderSet& shaders) {
  const Candidate& candidate = *algorithm.candidate;
  const Product& largest = forms[candidate.kernel->form()];
  const Limits& limits = target.caps.limits;
  Route route;
  route.algorithm_ = algorithm;
  route.sizesFixed_ = std::ranges::all_of(largest.extents, &Size::fixed);
  if (route.sizesFixed_) route.algorithm_.slices = slices;
  slices = route.algorithm_.slices.value_or(kMaxSlices);

  std::optional<Shape> floor = smallestPiece(largest, limits, slices);
  if (!floor) return std::nullopt;
  // Pieces of k need somewhere to leave their sums.
  if (!algorithm.split) floor->back() = kNeverCut;
  route.floor_ = std::move(*floor);
  std::optional<Copies> copies = Copies::create(forms[Form::plain], largest, target, shaders);
  if (!copies) return std::nullopt;
  route.copies_ = std::move(*copies);

  Product product = largest;
  allowCuts(product, limits, route.floor_);
  const Kernel& kernel = *candidate.kernel;
  const std::string label = candidate.baseName + (product.window ? " on image patches" : "");
  if (!algorithm.split) {
    route.multiply_ = shaders.add(kernel, product, target, label, candidate.needs());
    return route;
  }

  const View partials = partialsOf(product, 0);
  const Product multiply =
      intoPartials(product, partials, 0, route.sliceCount(slices), candidate.cost.geometry.k);
  route.multiply_ =
      shaders.add(kernel, multiply, target, label + " into partial sums", candidate.needs());
  const Product combine = fromPartials(product, partials, multiply.slices);
  route.combine_ = shaders.addCombine(combine, target, "add up partial sums");
  if (mayLieApart(product, limits, std::array{Slot::bias, Slot::addend})) {
    const std::size_t finish =
        shaders.addCombine(finishInPlace(combine), target, "finish sums in scratch");
    route.inTwoSteps_ = {finish,
                         shaders.addCombine(storeFinished(combine), target, "store finished sums")};
  }
  return route;
}

bool Route::layOut(Product product, const Product* plain, int slices, Scratch scratch,
                   const Target& target, StageBuilder& builder) const {
  const Limits& limits = target.caps.limits;
  if (plain != nullptr && !copies_.layOut(*plain, product, scratch.offset, target, builder))
    return false;
  const std::optional<Shape> extents = pieceExtents(product, limits, floor_, slices, scratch.bytes);
  if (!extents) return false;
  allowCuts(product, limits, floor_);

  Shape start(extents->size());
  do {
    const bool added =
        algorithm_.split
            ? layOutSplit(product, start, *extents, slices, scratch.offset, target, builder)
            : builder.add(pieceOf(product, start, *extents), algorithm_.candidate->cost.geometry,
                          multiply_);
    if (!added) return false;
  } while (nextPiece(product, *extents, product.kAxis(), start));
  return true;
}

std::optional<std::int64_t> Route::leastScratch(const Forms& forms, const Limits& limits) const {
  const Product& product = forms[form()];
  const int slices = algorithm_.slices.value_or(1);
  if (!pieceExtents(product, limits, floor_, slices)) return std::nullopt;
  if (!algorithm_.split) return copies_.scratchBytes(forms[Form::plain], product, limits);
  Shape smallest = valuesOf(product.extents);
  for (std::size_t axis = 0; axis < smallest.size(); ++axis) {
    smallest[axis] = std::clamp<std::int64_t>(smallest[axis], 1, floor_[axis]);
  }
  return partialBytes(product, smallest, slices);
}

bool Route::layOutSplit(const Product& product, Shape start, const Shape& extents, int slices,
                        std::int64_t scratchOffset, const Target& target,
                        StageBuilder& builder) const {
  const Geometry& geometry = algorithm_.candidate->cost.geometry;
  Product first = pieceOf(product, start, extents);
  const View partials = partialsOf(first, scratchOffset);
  Size total = 0;
  do {
    Product multiply = intoPartials(pieceOf(product, start, extents), partials, total.value,
                                    sliceCount(slices), geometry.k);
    const std::int64_t sum = total.value + multiply.slices.value;
    total = multiply.slices.fixed() ? Size(sum) : Size::varying(sum);
    if (!builder.add(std::move(multiply), geometry, multiply_)) return false;
    start.back() += extents.back();
  } while (start.back() < product.k().value);
  std::int64_t& scratchBytes = builder.stage.scratchBytes;
  scratchBytes = std::max(scratchBytes, total.value * partials.strides.back().value * 4);

  const Product combine = fromPartials(std::move(first), partials, total);
  const Geometry flat = combineKernel().geometry(combine, target);
  if (builder.add(combine, flat, combine_)) return true;
  return inTwoSteps_ && builder.add(finishInPlace(combine), flat, inTwoSteps_->first) &&
         builder.add(storeFinished(combine), flat, inTwoSteps_->second);
}

}  // namespace wgemm
