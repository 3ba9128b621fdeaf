// The example, on a narrow ResNet-18 whose logits can be worked out by hand.
#include <turbojpeg.h>

#include <nlohmann/json.hpp>

#include "cli/program.h"

namespace wgemm::cli {
namespace {

/// Each convolution passes the centre of its first channel on, and its batch norm adds a half.
class ResNet18 : public Program {
 protected:
  void add(const std::string& name, const Shape& shape, const Values& values) {
    const std::size_t begin = data.size();
    data += bytesOf(values);
    header[name] = {{"dtype", "F32"}, {"shape", shape}, {"data_offsets", {begin, data.size()}}};
  }

  void addConv(const std::string& conv, const std::string& norm, int outputs, int inputs,
               int side) {
    Values filter(static_cast<std::size_t>(outputs) * inputs * side * side);
    filter[side * side / 2] = 1;
    add(conv + ".weight", {outputs, inputs, side, side}, filter);
    const std::map<std::string, float> statistics{
        {".weight", 2}, {".running_var", 4}, {".running_mean", 0.5}, {".bias", 1}};
    for (const auto& [name, value] : statistics)
      add(norm + name, {outputs}, Values(outputs, value));
  }

  void writeGreyPhotograph(const std::string& name, unsigned char level) const {
    constexpr int kSide = 16;
    const std::vector<unsigned char> pixels(std::size_t{kSide} * kSide, level);
    const std::unique_ptr<void, void (*)(void*)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
    tj3Set(encoder.get(), TJPARAM_QUALITY, 100);
    tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_GRAY);
    unsigned char* jpeg = nullptr;
    std::size_t bytes = 0;
    ASSERT_EQ(tj3Compress8(encoder.get(), pixels.data(), kSide, 0, kSide, TJPF_GRAY, &jpeg, &bytes),
              0);
    write(name, std::string(jpeg, jpeg + bytes));
    tj3Free(jpeg);
  }

  nlohmann::json header;
  std::string data;
};

TEST_F(ResNet18, GivesTheLogitOfAKnownModel) {
  writeGreyPhotograph("grey.jpg", 200);
  addConv("conv1", "bn1", 64, 3, 7);
  double value = (200.0 / 255 - 0.485) / 0.229 + 0.5;

  int inputs = 64;
  const std::array widths{64, 4, 4, 512};
  for (int block = 0; block < 8; ++block) {
    const std::string name = fmt::format("layer{}.{}.", block / 2 + 1, block % 2);
    const int outputs = widths[block / 2];
    const bool shrinks = block > 0 && block % 2 == 0;
    if (shrinks) addConv(name + "downsample.0", name + "downsample.1", outputs, inputs, 1);
    addConv(name + "conv1", name + "bn1", 4, inputs, 3);
    addConv(name + "conv2", name + "bn2", outputs, 4, 3);
    value = 2 * value + (shrinks ? 1.5 : 1);
    inputs = outputs;
  }
  Values classifier(std::size_t{1000} * 512);
  classifier[std::size_t{281} * 512] = 1;
  add("fc.weight", {1000, 512}, classifier);
  add("fc.bias", {1000}, Values(1000, 3));
  write("model.safetensors", safetensors(header.dump(), data));

  ASSERT_TRUE(succeeds("model.safetensors grey.jpg"));
  const std::string_view likeliest = "\nImageNet class 281: logit ";
  ASSERT_EQ(out.find(likeliest), out.find('\n')) << out;
  EXPECT_NEAR(std::stod(out.substr(out.find(likeliest) + likeliest.size())), value + 3, 0.05);
}

}  // namespace
}  // namespace wgemm::cli
