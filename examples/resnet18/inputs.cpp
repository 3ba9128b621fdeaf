#include "inputs.h"

#include <turbojpeg.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <iterator>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>

Model::Model(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](void* target, std::size_t bytes) {
    if (!file.read(static_cast<char*>(target), static_cast<std::streamsize>(bytes))) {
      throw std::runtime_error(path + " is missing, cut short or not a safetensors file");
    }
  };
  std::uint64_t headerBytes = 0;
  read(&headerBytes, sizeof headerBytes);
  if (headerBytes > (1U << 20U))
    throw std::runtime_error(path + " is not a safetensors file of ResNet-18");
  std::string text(headerBytes, ' ');
  read(text.data(), text.size());

  const nlohmann::json header = nlohmann::json::parse(text);
  for (const auto& [name, entry] : header.items()) {
    if (entry.value("dtype", "") != "F32") continue;
    const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();
    Weights& weights = tensors_[name] = {entry.at("shape"), std::vector<float>((end - begin) / 4)};
    file.seekg(static_cast<std::streamoff>(sizeof headerBytes + headerBytes + begin));
    read(weights.values.data(), weights.values.size() * 4);
  }
}

const Weights& Model::operator[](const std::string& name) const {
  if (!has(name)) throw std::runtime_error("the model has no f32 tensor " + name);
  return tensors_.at(name);
}

std::pair<Weights, Weights> Model::folded(const std::string& conv, const std::string& norm) const {
  constexpr float kEpsilon = 1e-5F;
  Weights filter = (*this)[conv + ".weight"];
  Weights bias = (*this)[norm + ".bias"];
  const std::size_t each = filter.values.size() / bias.values.size();
  for (std::size_t channel = 0; channel < bias.values.size(); ++channel) {
    const auto statistic = [&](const char* name) {
      return (*this)[norm + name].values.at(channel);
    };
    const float scale = statistic(".weight") / std::sqrt(statistic(".running_var") + kEpsilon);
    bias.values[channel] -= statistic(".running_mean") * scale;
    for (float& weight : std::span(filter.values).subspan(channel * each, each)) weight *= scale;
  }
  return {filter, bias};
}

std::vector<float> readPhotograph(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const std::vector<unsigned char> jpeg(std::istreambuf_iterator<char>(file), {});
  const std::unique_ptr<void, void (*)(void*)> decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  const auto check = [&](int status) {
    if (status != 0)
      throw std::runtime_error(path +
                               " is missing or not a JPEG file: " + tj3GetErrorStr(decoder.get()));
  };
  check(tj3DecompressHeader(decoder.get(), jpeg.data(), jpeg.size()));
  const auto width = static_cast<std::size_t>(tj3Get(decoder.get(), TJPARAM_JPEGWIDTH));
  const auto height = static_cast<std::size_t>(tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT));
  std::vector<unsigned char> pixels(width * height * 3);
  check(tj3Decompress8(decoder.get(), jpeg.data(), jpeg.size(), pixels.data(), 0, TJPF_RGB));

  // Each pixel is the mean of those that it covers.
  const std::size_t side = std::min(width, height);
  const auto covered = [&](std::size_t position, std::size_t extent) {
    const std::size_t first = (extent - side) / 2 + position * side / kSide;
    return std::pair(first,
                     std::max(first + 1, (extent - side) / 2 + (position + 1) * side / kSide));
  };
  constexpr std::array kMean{0.485F, 0.456F, 0.406F};
  constexpr std::array kDeviation{0.229F, 0.224F, 0.225F};
  std::vector<float> image(std::size_t{kSide} * kSide * 3);
  for (std::size_t i = 0; i < image.size(); ++i) {
    const auto [top, bottom] = covered(i / 3 / kSide, height);
    const auto [left, right] = covered(i / 3 % kSide, width);
    float sum = 0;
    for (std::size_t y = top; y < bottom; ++y) {
      for (std::size_t x = left; x < right; ++x)
        sum += static_cast<float>(pixels[(y * width + x) * 3 + i % 3]);
    }
    const float mean = sum / static_cast<float>((bottom - top) * (right - left) * 255);
    image[i] = (mean - kMean[i % 3]) / kDeviation[i % 3];
  }
  return image;
}
