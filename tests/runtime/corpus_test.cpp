// Runs tests/corpus, which is found through WGEMM_CORPUS or else from the working directory.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "devices.h"
#include "json/forms.h"
#include "scene.h"

namespace wgemm::test {
namespace {

using nlohmann::json;

struct Case {
  std::string name;
  bool defaultLimits;
  json form;
};

bool isQuickTier() {
  const char* tier = std::getenv("WGEMM_TEST_TIER");
  return tier != nullptr && std::string_view(tier) == "quick";
}

bool needsFeature(const std::string& kernel) {
  return kernel.starts_with("subgroup_matrix") || kernel.find("subgroups=1") != std::string::npos;
}

/// The quick tier runs a kernel on one device: the default one, if the case and the kernel allow.
json quickKernels(const json& form, const json& devices, const std::string& device) {
  json kernels = json::array();
  for (const std::string kernel : form.value("quick", form.at("kernels"))) {
    if (devices.size() == 1 || needsFeature(kernel) == (device == "adapter")) {
      kernels.push_back(kernel);
    }
  }
  return kernels;
}

std::ostream& operator<<(std::ostream& stream, const Case& item) { return stream << item.name; }

std::vector<Case> loadCorpus() {
  const char* variable = std::getenv("WGEMM_CORPUS");
  std::error_code missing;  // Then there are no cases, and EveryFamilyRuns says so.
  std::vector<Case> cases;
  for (const auto& file :
       std::filesystem::directory_iterator(variable ? variable : "tests/corpus", missing)) {
    if (file.path().extension() != ".json") continue;
    for (const json& form : json::parse(std::ifstream(file.path()))) {
      // A context takes its limits from the device, so these cases are left to JavaScript.
      if (form.contains("maxBindingBytes")) continue;
      const json devices = form.value("devices", json::array({"adapter", "default"}));
      for (const std::string device : devices) {
        json own = form;
        if (isQuickTier()) own["kernels"] = quickKernels(form, devices, device);
        if (own["kernels"].empty()) continue;
        std::string name = fmt::format("{}_{}_{}", device, file.path().stem().string(),
                                       form.at("name").get<std::string>());
        std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
        cases.push_back({name, device == "default", own});
      }
    }
  }
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

/// The family, and then each setting.
std::vector<std::string> partsOf(std::string kernel) {
  std::ranges::replace(kernel, ':', ',');
  std::istringstream stream(kernel);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

/// The name of a kernel without split-K does not say so.
std::string spelledOut(const std::string& kernel) {
  return kernel.find("split=") == std::string::npos ? kernel + ",split=0" : kernel;
}

/// Those of the case's kernels that the device has, with one for each shape of its f16 matrices.
std::vector<std::string> kernelsFor(const json& form, const DeviceCaps& caps) {
  std::set<std::string> shapes;
  for (const MatrixConfig& config : caps.matrixConfigs.value_or(std::vector<MatrixConfig>{})) {
    if (config.input != DType::f16) continue;
    shapes.insert(fmt::format("{}x{}x{}", config.m, config.n, config.k));
  }
  // lavapipe offers its matrices at other subgroup sizes too, but they work only at 8.
  const bool hasMatrices =
      caps.subgroupMatrix && (caps.architecture != "software" || caps.subgroupMaxSize == 8);
  std::vector<std::string> kernels;
  for (const std::string kernel : form.at("kernels")) {
    if (needsFeature(kernel) && !caps.subgroups) continue;
    if (kernel.starts_with("subgroup_matrix") && !hasMatrices) continue;
    if (kernel == "subgroup_matrix" && shapes.size() > 1 &&
        !form["problem"].value("a", json::object()).value("dtype", "").ends_with('8')) {
      for (const auto& shape : shapes) kernels.push_back("subgroup_matrix:matrix=" + shape);
    } else {
      kernels.push_back(kernel == "auto" ? "" : kernel);
    }
  }
  return kernels;
}

json substitute(json form, const json& n) {
  if (form == "n") return n;
  if (form.is_structured()) {
    for (json& item : form) item = substitute(item, n);
  }
  return form;
}

std::vector<json> runsOf(const json& form) {
  std::vector<json> runs;
  for (json run : form.at("runs")) {
    json values = run.value("n", json::array({0}));
    run.erase("n");
    if (values.is_object()) {
      const json range = std::exchange(values, json::array());
      for (int n = range.at("from"); n <= range.at("to"); ++n) values.push_back(n);
    }
    for (const json& n : values) runs.push_back(substitute(run, n));
  }
  return runs;
}

class Corpus : public testing::TestWithParam<Case> {};

TEST_P(Corpus, Passes) {
  const json& form = GetParam().form;
  const Context& context = sharedContext(GetParam().defaultLimits);
  const AnyProblem problem = problemFromJson(form.at("problem"));
  const auto samples = form.value<std::int64_t>("samples", 0);
  const auto maxDispatchFlops = form.value<std::int64_t>("maxDispatchFlops", 0);

  std::map<std::string, Op> ops;
  for (const std::string& kernel : kernelsFor(form, context.caps())) {
    ops[kernel] = context.compile(problem, {kernel, maxDispatchFlops});
  }
  for (const json& run : runsOf(form)) {
    for (const std::int64_t margin : {4096, 0}) {
      if (ops.empty() || (margin == 0 && samples > 0)) continue;
      const Scene scene(context, problem, run, margin);
      const json& out = run.at("out");
      const auto check = [&](const std::string& kernel, const BoundOp& bound) {
        SCOPED_TRACE(fmt::format("{}, margin {}, {}", bound.kernel(), margin, run.dump()));
        EXPECT_THAT(partsOf(spelledOut(std::string(bound.kernel()))),
                    testing::IsSupersetOf(partsOf(kernel)));
        EXPECT_EQ(bound.outShape(), out.value("capacity", out.at("shape")).get<Shape>());
        EXPECT_GE(bound.dispatchCount(), form.value<std::size_t>("minDispatches", 0));
        gpu::Gpu(context).submit(bound);
        scene.check(form.value("check", "exact") != "bound", samples);
      };
      for (const auto& [kernel, op] : ops) {
        check(kernel, scene.bind(op));
        // Its bindings reach into the poison.
        if (margin > 0 && samples == 0) check(kernel, scene.bind(op, true));
      }
      if (HasFailure()) return;  // The other runs would only say it again.
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Corpus, testing::ValuesIn(loadCorpus()),
                         [](const auto& item) { return item.param.name; });

// A kernel that a case lists must run, so a family that is listed has run.
TEST(CorpusCoverage, EveryFamilyRuns) {
  const auto cases = loadCorpus();
  ASSERT_FALSE(cases.empty()) << "run from the repository's root, or set WGEMM_CORPUS";
  for (const bool defaultLimits : {false, true}) {
    const DeviceCaps& caps = sharedContext(defaultLimits).caps();
    std::set<std::string> forced;
    for (const Case& item : cases) {
      if (item.defaultLimits != defaultLimits) continue;
      for (const auto& kernel : kernelsFor(item.form, caps)) {
        forced.insert(kernel.substr(0, kernel.find(':')));
      }
    }
    EXPECT_THAT(forced, testing::IsSupersetOf({"naive", "direct", "tiled", "gemv", "depthwise"}));
    // Dawn reaches lavapipe's matrices, so to find none there means that they were lost.
    const bool lavapipe = caps.implementation == "dawn" && caps.description.starts_with("llvmpipe");
    EXPECT_EQ(forced.contains("subgroup_matrix"),
              caps.subgroupMatrix || (lavapipe && !defaultLimits));
  }
}

/// Every family, loader and epilogue that the device can run, by the name of its fragment.
std::set<std::string> fragmentsToReach(const DeviceCaps& caps) {
  const std::map<std::string, std::string_view> fragments{
#include "fragments.inc"
  };
  std::set<std::string> names{"attention/decode", "attention/tiled", "attention/merge"};
  for (const auto& [name, source] : fragments) {
    for (const char* folder : {"multiply/", "address/", "load/", "epilogue/", "activation/",
                               "blocks/", "integer/", "int8_inputs/", "winograd/"}) {
      if (name.starts_with(folder)) names.insert(name);
    }
  }
  for (const char* name :
       {"multiply/subgroup_matrix", "multiply/matrix_packed", "address/blocked"}) {
    if (!caps.subgroupMatrix) names.erase(name);
  }
  if (caps.subgroupMatrix) names.insert("attention/subgroup_matrix");
  return names;
}

TEST(CorpusCoverage, EveryLoaderAndEpilogueRuns) {
  std::set<std::string> missing = fragmentsToReach(sharedContext().caps());
  ASSERT_FALSE(missing.empty());
  for (const Case& item : loadCorpus()) {
    const DeviceCaps& caps = sharedContext(item.defaultLimits).caps();
    for (const std::string& kernel : kernelsFor(item.form, caps)) {
      const Planner planner(problemFromJson(item.form.at("problem")), caps, {kernel});
      for (const Shader& shader : planner.shaders()) {
        std::erase_if(missing, [&](const std::string& name) {
          return shader.source.find("// ---- " + name + "\n") != std::string::npos ||
                 shader.source.find("// ---- " + name + ",") != std::string::npos;
        });
      }
    }
  }
  EXPECT_THAT(missing, testing::IsEmpty());
}

}  // namespace
}  // namespace wgemm::test
