#include "scene.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "api/operations.h"
#include "fill.h"
#include "format/format.h"
#include "support/names.h"

namespace wgemm::test {
namespace {

using nlohmann::json;

// They differ, so that a stray store of an input's NaN shows in the output's buffer.
constexpr std::uint16_t kOutputPoison = 0x7FA5;
constexpr std::uint16_t kInputPoison = 0xFFFF;

/// In the order that seeds their fills.
constexpr std::array kInputs{Slot::a,
                             Slot::b,
                             Slot::scales,
                             Slot::zeroPoints,
                             Slot::bias,
                             Slot::addend,
                             Slot::q,
                             Slot::k,
                             Slot::v,
                             Slot::mask,
                             Slot::sinks,
                             Slot::kvLengths,
                             Slot::aZeroPoint,
                             Slot::bZeroPoint,
                             Slot::aScale,
                             Slot::bScale,
                             Slot::channelScale,
                             Slot::slopes,
                             Slot::multiplier,
                             Slot::residual};

std::map<Slot, Tensor> tensorsOf(const AnyProblem& problem) {
  const Declaration declaration = declarationOf(problem);
  std::map<Slot, Tensor> tensors;
  for (const Slot slot : kInputs) {
    if (const Tensor* tensor = declaration.inputs[slot]) tensors[slot] = *tensor;
  }
  tensors[Slot::out] = {.dtype = declaration.outDType(), .strides = declaration.output->strides};
  return tensors;
}

bool hasConstantB(const AnyProblem& problem) {
  return std::visit(
      [](const auto& op) {
        if constexpr (requires { op.constantB; }) return op.constantB;
        return false;
      },
      problem);
}

Shape largest(const std::vector<Dim>& dims) {
  Shape sizes;
  for (const Dim& dim : dims) sizes.push_back(dim.max);
  return sizes;
}

Shape denseStrides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t i = shape.size(); i-- > 1;) strides[i - 1] = strides[i] * shape[i];
  return strides;
}

std::vector<std::byte> poisoned(std::size_t bytes, std::uint16_t poison) {
  std::vector<std::byte> data(bytes);
  std::memcpy(data.data(), &poison, sizeof poison);
  for (std::size_t done = sizeof poison; done < bytes; done *= 2) {
    std::memcpy(&data[done], data.data(), std::min(done, bytes - done));
  }
  return data;
}

void store(DType dtype, std::byte* to, double value) {
  if (isFloat(dtype)) {
    storeFloat(dtype, static_cast<float>(value), to);
  } else if (dtype == DType::i32) {
    const auto whole = static_cast<std::int32_t>(value);
    std::memcpy(to, &whole, sizeof whole);
  } else {
    *to = static_cast<std::byte>(static_cast<int>(value));
  }
}

double load(DType dtype, const std::byte* from) { return formatOf(dtype).decode(from, 0); }

double rounded(DType dtype, double value) {
  std::array<std::byte, 4> stored{};
  store(dtype, stored.data(), value);
  return load(dtype, stored.data());
}

}  // namespace

template <class Visit>
void Scene::Operand::forEach(const Visit& visit) const {
  if (end(shape) == offset) return;
  Shape index(shape.size());
  for (std::int64_t at = 0;;) {
    visit(index, offset + at * bytesOf(dtype));
    std::size_t axis = shape.size();
    for (; axis > 0 && index[axis - 1] + 1 == shape[axis - 1]; --axis) {
      at -= std::exchange(index[axis - 1], 0) * strides[axis - 1];
    }
    if (axis == 0) return;
    ++index[axis - 1];
    at += strides[axis - 1];
  }
}

std::int64_t Scene::Operand::end(const Shape& sizes) const {
  std::int64_t elements = 1;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 0) return offset;
    elements += (sizes[i] - 1) * strides[i];
  }
  return offset + elements * bytesOf(dtype);
}

HostTensor Scene::Operand::in(const std::vector<std::byte>& bytes) const {
  HostTensor tensor(dtype, {bytes.data() + offset, bytes.data() + end(shape)}, shape);
  tensor.strides = strides;
  return tensor;
}

Scene::Scene(const Context& context, AnyProblem problem, json run, std::int64_t margin)
    : gpu_(context), problem_(std::move(problem)), run_(std::move(run)), isTight_(margin == 0) {
  for (const auto& [slot, tensor] : tensorsOf(problem_)) place(slot, tensor, margin);

  std::map<std::string, std::int64_t> sizes;
  for (const auto& [slot, operand] : operands_) {
    sizes[operand.buffer] =
        std::max({sizes[operand.buffer], operand.end(operand.capacity) + margin, {1}});
  }
  for (const auto& [name, size] : sizes) {
    const bool output = name == operands_.at(Slot::out).buffer;
    memory_[name].bytes =
        poisoned(static_cast<std::size_t>(size + 3) / 4 * 4, output ? kOutputPoison : kInputPoison);
  }
  if (operands_.contains(Slot::kvLengths)) fill(Slot::kvLengths);
  for (const auto& [slot, operand] : operands_) {
    if (slot == Slot::out || slot == Slot::kvLengths) continue;
    fill(slot, slot == Slot::k || slot == Slot::v ? kvLengths() : Shape{});
  }
  for (auto& [name, memory] : memory_) {
    const bool output = name == operands_.at(Slot::out).buffer;  // `bind` writes that one.
    memory.buffer =
        output ? gpu_.createBuffer(std::ssize(memory.bytes)) : gpu_.upload(memory.bytes);
  }
}

json Scene::given(Slot slot) const { return run_.value(nameOf(slot), json::object()); }

void Scene::place(Slot slot, const Tensor& tensor, std::int64_t margin) {
  const json form = given(slot);
  const Shape shape = form.value("shape", largest(tensor.shape));
  const Shape capacity = form.value("capacity", shape);
  const Shape declared = tensor.strides.empty() ? denseStrides(capacity) : largest(tensor.strides);
  operands_[slot] = {tensor.dtype,
                     shape,
                     capacity,
                     form.value("strides", declared),
                     margin + form.value<std::int64_t>("offset", 0),
                     form.value("buffer", "own " + std::string(nameOf(slot)))};
}

void Scene::fill(Slot slot, const Shape& lengths) {
  const Operand& operand = operands_.at(slot);
  const json range = operand.dtype == DType::u8   ? json{0, 255}
                     : operand.dtype == DType::i8 ? json{-128, 127}
                                                  : json{-3, 3};
  const auto seed =
      static_cast<std::uint32_t>(std::ranges::find(kInputs, slot) - kInputs.begin() + 1);
  const Fill values = parseFill(given(slot).value("fill", json{{"integers", range}}), seed);
  std::byte* bytes = memory_.at(operand.buffer).bytes.data();
  operand.forEach([&](const Shape& index, std::int64_t at) {
    const double value = values(index);
    if (lengths.empty() || index[2] < lengths[static_cast<std::size_t>(index[0])]) {
      store(operand.dtype, bytes + at, value);
    }
  });
}

Shape Scene::kvLengths() const {
  const auto found = operands_.find(Slot::kvLengths);
  if (found == operands_.end()) return {};
  const std::byte* bytes = memory_.at(found->second.buffer).bytes.data();
  Shape lengths;
  found->second.forEach([&](const Shape& /*index*/, std::int64_t at) {
    std::int32_t length = 0;
    std::memcpy(&length, bytes + at, sizeof length);
    lengths.push_back(length);
  });
  const auto batch = static_cast<std::size_t>(operands_.at(Slot::k).shape[0]);
  return lengths.size() == 1 ? Shape(batch, lengths.front()) : lengths;
}

BoundOp Scene::bind(const Op& op, bool resizable) const {
  const Memory& output = memory_.at(operands_.at(Slot::out).buffer);
  gpu_.write(output.buffer, output.bytes);

  Operands<BufferView> views;
  for (const auto& [slot, operand] : operands_) {
    const json form = given(slot);
    views[slot] = {memory_.at(operand.buffer).buffer, operand.offset,
                   slot == Slot::out ? Shape{} : operand.capacity, form.value("strides", Shape{})};
  }
  PackedWeights packed;
  if (hasConstantB(problem_)) {
    const gpu::Buffer source = gpu_.upload(memory_.at(operands_.at(Slot::b).buffer).bytes);
    views.b.buffer = source;
    gpu_.submit([&](WGPUComputePassEncoder pass) { packed = op.pack(pass, views.b); });
    wgpuBufferDestroy(source);
    views.b = packed;
  }
  gpu::Buffer scratch;
  if (isTight_) scratch = gpu_.createBuffer(op.scratchBytes());
  views.scratch.buffer = scratch;
  gpu::Buffer length;
  if (run_.contains("length")) {
    const std::array<std::uint32_t, 2> words{0, run_.at("length")};
    length = gpu_.upload(std::as_bytes(std::span(words)));
    views.length = {length, 4};
  }
  return resizable ? op.bindResizable(views) : op.bind(views);
}

void Scene::check(bool exact, std::int64_t samples) const {
  const Operand& out = operands_.at(Slot::out);
  const Memory& before = memory_.at(out.buffer);
  std::vector<std::byte> after = gpu_.read(before.buffer, std::ssize(before.bytes));

  Operands<HostTensor> tensors;
  for (const auto& [slot, operand] : operands_) {
    tensors[slot] = operand.in(slot == Slot::out ? after : memory_.at(operand.buffer).bytes);
  }
  const Verification result = verify(problem_, tensors, samples);
  EXPECT_EQ(exact ? result.inexact + result.failures : result.failures, 0)
      << fmt::format("of {} outputs, {} are inexact and {} past the bound; output {} is {}, not {}",
                     result.checked, result.inexact, result.failures, result.worstIndex,
                     result.worstValue, result.worstReference);

  const json form = given(Slot::out);
  const Fill expect = form.contains("expect") ? parseFill(form["expect"], 0) : nullptr;
  const float within = form.value("within", 0.0F);
  std::string firstWrong;
  out.forEach([&](const Shape& index, std::int64_t at) {
    const double value = load(out.dtype, after.data() + at);
    const double expected = expect ? rounded(out.dtype, expect(index)) : value;
    // A NaN differs even from itself, so it passes only where it is expected.
    const bool isRight = value == expected ||
                         std::abs(value - expected) < within * std::abs(expected) ||
                         (expect && std::isnan(value) && std::isnan(expected));
    if (!isRight && firstWrong.empty()) {
      firstWrong = fmt::format("output {} is {}, not {}", index, value,
                               expect ? fmt::to_string(expected) : "a number");
    }
    std::copy_n(before.bytes.data() + at, bytesOf(out.dtype), after.data() + at);
  });
  EXPECT_EQ(firstWrong, "");

  // With the outputs put back, whatever still differs was written by mistake.
  if (std::memcmp(after.data(), before.bytes.data(), after.size()) != 0) {
    ADD_FAILURE() << "byte " << std::ranges::mismatch(after, before.bytes).in1 - after.begin()
                  << " changed; the output spans " << out.offset << " to " << out.end(out.shape);
  }
}

}  // namespace wgemm::test
