#include "recording.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "support/fail.h"

namespace wgemm::selection {

Recording readRecording(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) failInvalid("{} cannot be read", path.string());
  const nlohmann::json json = nlohmann::json::parse(file);
  const std::vector<std::string> kernels = json.at("kernels");

  Recording recording{json.at("caps"), {}};
  for (const nlohmann::json& item : json.at("layers")) {
    RecordedLayer layer{item.at("heldOut"), problemFromJson(item.at("problem")), {}};
    for (const nlohmann::json& shapes : item.at("sizes")) layer.sizes.push_back({shapes, {}});
    for (const std::vector<std::size_t> shader : item.at("timings")) {
      for (std::size_t at = 1; at < shader.size(); at += 3) {
        layer.sizes.at(shader[at])
            .timings.push_back({kernels.at(shader[0]), static_cast<int>(shader.at(at + 1)),
                                static_cast<double>(shader.at(at + 2)) * 1e-9});
      }
    }
    recording.layers.push_back(std::move(layer));
  }
  return recording;
}

}  // namespace wgemm::selection
