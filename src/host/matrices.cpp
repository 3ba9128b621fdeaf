#include "host/matrices.h"

#include "support/fail.h"

namespace wgemm::host {

Vectors::Vectors(std::string_view name, const HostTensor& tensor, bool kIsLast)
    : starts(name, tensor) {
  const std::int64_t rank = std::ssize(starts.shape);
  if (rank == 0) failInvalid("{}.shape is []; expected at least one axis", name);
  const std::int64_t axis = rank == 1 || kIsLast ? rank - 1 : rank - 2;
  k = starts.shape.begin()[axis];
  step = starts.strides.begin()[axis];
  starts.shape.erase(starts.shape.begin() + axis);
  starts.strides.erase(starts.strides.begin() + axis);
}

void Vectors::insertAxis(std::ptrdiff_t after) {
  starts.shape.insert(starts.shape.end() - after, 1);
  starts.strides.insert(starts.strides.end() - after, 0);
}

MatrixProduct::MatrixProduct(const Matmul& problem, const Operands<HostTensor>& operands, Factor b,
                             const Format* format)
    : Product({operands.a.dtype, problem.precision.f16Inputs}, b),
      a_("a", operands.a, !problem.transA),
      b_("b", operands.b, problem.transB || format != nullptr) {
  if (format != nullptr) {
    if (b_.starts.dtype != DType::u8 || b_.step != 1 || b_.k % format->blockBytes != 0) {
      failInvalid("b.shape is {}; expected contiguous rows of u8, in blocks of {} bytes for {}",
                  operands.b.shape, format->blockBytes, format->name);
    }
    b_.k = b_.k / format->blockBytes * format->blockSize;
  }
  // [..., M] and [..., N] become [..., M, 1] and [..., 1, N]. A 1-D operand adds no axis.
  const bool hasRows = operands.a.shape.size() > 1;
  const bool hasColumns = operands.b.shape.size() > 1;
  if (hasRows && hasColumns) {
    a_.insertAxis(0);
    b_.insertAxis(1);
  }
  if (a_.k != b_.k || !broadcast(a_.starts.shape, b_.starts.shape)) {
    failInvalid("a.shape is {} and b.shape is {}; expected the same K, and batches that broadcast",
                operands.a.shape, operands.b.shape);
  }
  a_.starts.broadcastTo(shape);
  b_.starts.broadcastTo(shape);
  terms = a_.k;
  if (hasColumns) channelAxis = shape.size() - 1;
}

bool MatrixProduct::broadcast(const Shape& first, const Shape& second) {
  const bool firstIsLonger = first.size() > second.size();
  shape = firstIsLonger ? first : second;
  const Shape& shorter = firstIsLonger ? second : first;
  auto size = shape.end() - std::ssize(shorter);
  for (const std::int64_t other : shorter) {
    if (*size == 1) *size = other;
    if (other != 1 && other != *size) return false;
    ++size;
  }
  return true;
}

}  // namespace wgemm::host
