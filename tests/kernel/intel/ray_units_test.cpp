#include <random>

#include "kernel/library/scene.h"
#include "sheen/file_source.h"
#include "tests/kernel/shader.h"

namespace sheen::testing {
namespace {

using namespace kernel::library;

std::string source_of(const std::string& path) {
  DiskFiles disk;
  File file;
  EXPECT_FALSE(disk.read(SHEEN_SOURCE_DIR "/" + path, file));
  return std::string(file.bytes);
}

TEST(IntelRays, MeanWhatTheSoftwareTraversalDoes) {
  std::minstd_rand dice;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same scene each time.
  const auto number = [&](float range) { return (static_cast<float>(dice() % 2001) / 1000 - 1) * range; };
  const auto near = [&](const Point& centre, float range) {
    return Point{centre[0] + number(range), centre[1] + number(range), centre[2] + number(range)};
  };
  std::vector<Geometry> model{{}, {.is_opaque = false}, {.is_procedural = true}, {{}, true, false}};
  for (uint32_t i = 0; i < 80; ++i) {
    Geometry& geometry = model[i % 4];
    const Point at = near({}, 1);
    if (geometry.is_procedural)
      geometry.points.insert(geometry.points.end(), {at, {at[0] + 0.2F, at[1] + 0.2F, at[2] + 0.2F}});
    if (!geometry.is_procedural) geometry.points.insert(geometry.points.end(), {at, near(at, 0.6F), near(at, 0.6F)});
  }
  Scene scene{.models = {{model[0], model[1]}, {model[2], model[3]}}};
  for (uint32_t i = 0; i < 8; ++i) {
    scene.instances.push_back({.model = i % 2, .id = 20 - 2 * i, .hit_group_contribution = 7 * i});
    for (std::array<float, 4>& row : scene.instances.back().transform) {
      for (float& item : row) item += number(0.3F);
    }
  }

  const Shader shader(
      source_of("src/kernel/library/ray_units.hlsl") + source_of("tests/kernel/intel/ray_unit_model.hlsli"), {"-O1"});
  constexpr uint32_t kRays = 400;
  Blob blob = lay_out(scene);
  std::vector<Point> rays = table<Point>(2 * kRays, [&](uint32_t) { return near({}, 1); });
  Floats software(size_t{5} * kRays);
  Floats hardware = software;
  shader.run({blob.descriptor(), blob.descriptor(), view(rays), view(software), view(hardware)}, {{kRays / 4, 1, 1}});
  std::array<uint32_t, 3> statuses{};
  for (size_t i = 0; i < software.size(); ++i) {
    ASSERT_NEAR(hardware[i], software[i], 1e-2) << "ray " << i / 5 << ", result " << i % 5;
    if (i % 5 == 2) ++statuses.at(static_cast<size_t>(software[i]));
  }
  for (const uint32_t count : statuses) EXPECT_GT(count, 20U);
}

}  // namespace
}  // namespace sheen::testing
