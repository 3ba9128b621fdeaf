#include "attention/nest/layouts.h"

namespace wgemm {
namespace {

void mapHeadsAlongM(LoopNest& nest) {
  clearUnitStrides(nest);
  swapAxes(nest, kHeadInGroupAxis, nest.mAxis());
}

ProblemShape shapeByHeads(ProblemShape byQueries, const LoopNest& largest) {
  const std::int64_t group = largest.m().value;
  return {saturatingProduct(ceilDiv(byQueries.batch, group), byQueries.m), group, byQueries.n,
          byQueries.k};
}

/// Returns a nest of these operands whose n is the keys, and whose k is a head of `headSize`.
LoopNest alongHeads(const LoopNest& nest, std::initializer_list<Operand> operands,
                    const Size& headSize) {
  LoopNest heads;
  heads.extents = nest.extents;
  heads.extents[nest.nAxis()] = nest.k();
  heads.extents[nest.kAxis()] = headSize;
  for (const Operand operand : operands) {
    View view = nest[operand];
    view.strides[nest.nAxis()] = view.strides[nest.kAxis()];
    view.strides[nest.kAxis()] = AttentionAttributes::of(nest).headStrides.at(operand.index);
    view.innerSpan = 1;
    heads.set(operand, std::move(view));
  }
  return heads;
}

}  // namespace

const Mapping kQueriesAlongM{clearUnitStrides};
const Mapping kHeadsAlongM{mapHeadsAlongM, shapeByHeads};

LoopNest scoreProduct(const LoopNest& nest) {
  return alongHeads(nest, {kQuery, kKey}, AttentionAttributes::of(nest).headSize);
}

Loader headLoader(const LoopNest& nest, Operand operand, int leastRun) {
  const Size headSize = operand == kValue ? nest.n() : AttentionAttributes::of(nest).headSize;
  return chooseLoader(alongHeads(nest, {operand}, headSize), operand,
                      {.leastRun = leastRun, .mustRunAlongK = true});
}

}  // namespace wgemm
