// Classifies a photograph with ResNet-18, and times it. See README.md.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numeric>

#include "network.h"

namespace {

constexpr std::size_t kClasses = 1000;

double millisecondsEach(const Network& network, int runs) {
  const auto start = std::chrono::steady_clock::now();
  static_cast<void>(network.run(runs));
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
             .count() /
         runs;
}

int run(int argc, char** argv) {
  std::string modelPath;
  std::string photographPath;
  std::string logitsPath;
  bool half = false;
  int batch = 1;
  int runs = 0;
  CLI::App app("Classify a photograph with ResNet-18");
  app.add_option("model", modelPath, "model.safetensors of timm/resnet18.a1_in1k")->required();
  app.add_option("photograph", photographPath, "A JPEG file")->required();
  app.add_flag("--f16", half, "Keep weights and activations in f16");
  app.add_option("--batch", batch, "Run this many copies of the photograph")
      ->check(CLI::Range(1, 256));
  app.add_option("--time", runs, "Time this many runs")->check(CLI::PositiveNumber);
  app.add_option("--logits", logitsPath, "Write all the logits to this file, one to a line");
  CLI11_PARSE(app, argc, argv);

  const Model model(modelPath);
  const std::vector<float> image = readPhotograph(photographPath);
  std::vector<float> images;
  for (int i = 0; i < batch; ++i) images.insert(images.end(), image.begin(), image.end());
  const wgemm::Context context = wgemm::Context::open();
  const Network network(context, model, half ? wgemm::DType::f16 : wgemm::DType::f32, images);
  const std::vector<float> logits = network.run();

  std::vector<std::size_t> classes(kClasses);
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::sort(classes, std::greater{}, [&](std::size_t index) { return logits.at(index); });
  std::cout << context.caps().description << '\n';
  for (const std::size_t index : std::span(classes).first(5)) {
    std::cout << "ImageNet class " << index << ": logit " << logits[index] << '\n';
  }
  if (!logitsPath.empty()) {
    std::ofstream file(logitsPath);
    for (const float logit : logits) file << std::setprecision(9) << logit << '\n';
    if (!file.flush()) throw std::runtime_error("cannot write " + logitsPath);
  }
  if (runs > 0) {
    millisecondsEach(network, runs);  // Warms the GPU up.
    std::cout << millisecondsEach(network, runs) << " ms for a batch of " << batch << '\n';
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "resnet18: " << error.what() << '\n';
    return 1;
  }
}
