#include "bench/kernels/workloads.h"

#include <embree3/rtcore.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sheen::bench {
namespace {

constexpr uint32_t kGroups = 4096;
constexpr uint32_t kThreads = kGroups * kGroupSize;
constexpr uint32_t kRayGroups = 256;
constexpr uint32_t kLandscapeSize = 128;  // In squares, along each side.

template <class Item>
std::vector<float> tabulate(uint32_t count, Item item) {
  std::vector<float> items(count);
  for (uint32_t i = 0; i < count; ++i) items[i] = static_cast<float>(item(i));
  return items;
}

double escape_steps(uint32_t id) {
  const double cx = (id & 1023) * (3.0 / 1024) - 2;
  const double cy = (id >> 10) * (3.0 / 1024) - 1.5;
  uint32_t steps = 0;
  for (double x = cx, y = cy; steps < 128 && x * x + y * y <= 4; ++steps) {
    const double next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  return steps;
}

double transcendental(double x) {
  return std::exp(-x) * std::sin(20 * x) + std::log(1 + x) * std::cos(7 * x) + std::pow(x + 0.5, 2.4) + std::sqrt(x);
}

double filtered_brightness(const std::vector<uint32_t>& picture, uint32_t id) {
  const double x = 0.75 * (id & 1023) - 0.375 * (id >> 10) - 0.5 + kPictureSize;
  const double y = 0.375 * (id & 1023) + 0.75 * (id >> 10) - 0.5 + kPictureSize;
  double sum = 0;
  for (uint32_t corner = 0; corner < 4; ++corner) {
    const uint32_t column = static_cast<uint32_t>(x) + corner % 2;
    const uint32_t row = static_cast<uint32_t>(y) + corner / 2;
    const uint32_t texel = picture[row % kPictureSize * kPictureSize + column % kPictureSize];
    const double brightness =
        0.25 * (texel & 255) + 0.5 * (texel >> 8 & 255) + 0.125 * ((texel >> 16 & 255) + (texel >> 24));
    sum += (1 - std::abs(x - column)) * (1 - std::abs(y - row)) * brightness / 255;
  }
  return sum;
}

std::vector<float> histograms(const std::vector<float>& numbers) {
  std::vector<float> bins(kThreads);
  for (uint32_t id = 0; id < kThreads; ++id)
    ++bins[id - id % kGroupSize + static_cast<uint32_t>(numbers[id] * kGroupSize)];
  return bins;
}

std::vector<float> occlusions(const Inputs& inputs) {
  const std::vector<kernel::library::Point>& points = inputs.landscape.points;
  RTCDevice device = rtcNewDevice(nullptr);
  RTCScene scene = rtcNewScene(device);
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  std::ranges::copy(points, static_cast<kernel::library::Point*>(rtcSetNewGeometryBuffer(
                                mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof points[0], points.size())));
  auto* indices = static_cast<uint32_t*>(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                                 3 * sizeof(uint32_t), points.size() / 3));
  std::iota(indices, indices + points.size(), 0);
  rtcCommitGeometry(mesh);
  rtcAttachGeometry(scene, mesh);
  rtcCommitScene(scene);
  std::vector<float> results = tabulate(kRayGroups * kGroupSize, [&](size_t id) {
    const float* random = &inputs.numbers[3 * id];
    const auto centre = [](size_t cell) { return (static_cast<float>(cell) + 0.5F) / 256; };
    RTCRay ray{
        centre(id % 256), 0.03F, centre(id / 256), 0, random[0] - 0.5F, 0.25F * random[1], random[2] - 0.5F, 0, 1, ~0U};
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcOccluded1(scene, &context, &ray);
    return ray.tfar < 0;
  });
  rtcReleaseGeometry(mesh);
  rtcReleaseScene(scene);
  rtcReleaseDevice(device);
  return results;
}

}  // namespace

Inputs::Inputs() {
  uint32_t state = 1;
  const auto random = [&] { return state = state * 1664525 + 1013904223; };
  numbers = tabulate(kThreads + 1, [&](uint32_t) { return (random() >> 8) * 0x1p-24; });
  picture.resize(size_t{kPictureSize} * kPictureSize);
  std::ranges::generate(picture, random);
  for (uint32_t square = 0; square < kLandscapeSize * kLandscapeSize; ++square) {
    for (const uint32_t corner : {0, 1, 2, 2, 1, 3}) {
      const uint32_t column = square % kLandscapeSize + corner % 2;
      const uint32_t row = square / kLandscapeSize + corner / 2;
      const float x = static_cast<float>(column) / kLandscapeSize;
      const float z = static_cast<float>(row) / kLandscapeSize;
      landscape.points.push_back(
          {x, 0.06F * std::sin(19 * x) * std::cos(23 * z) + 0.02F * std::sin(71 * x + 53 * z), z});
    }
  }
}

bool Workload::accepts(const float* results) const {
  const double tolerance = name == "texture" ? 1.0 / 128 : 1e-3;  // A sampler may filter in eight bits.
  double wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    wrong += std::abs(results[i] - expected[i]) <= tolerance * std::max(1.F, std::abs(expected[i]) / 16) ? 0 : 1;
  }
  return wrong <= tolerated_share * static_cast<double>(expected.size());
}

std::vector<Workload> make_workloads(const Inputs& inputs) {
  const std::vector<float>& x = inputs.numbers;
  double running = 0;
  std::vector<float> sums =
      tabulate(kThreads, [&](uint32_t i) { return running = (i % kGroupSize == 0 ? 0 : running) + x[i]; });
  return {
      {"streaming", kGroups, tabulate(kThreads, [&](uint32_t i) { return 2 * x[i] + x[i + 1]; })},
      {"divergent", kGroups, tabulate(kThreads, [&](uint32_t i) { return escape_steps(i) + x[i]; }), 1e-3},
      {"transcendental", kGroups, tabulate(kThreads, [&](uint32_t i) { return transcendental(x[i]); })},
      {"reduction", kGroups, tabulate(kGroups, [&](size_t group) { return sums[(group + 1) * kGroupSize - 1]; })},
      {"scan", kGroups, sums},
      {"histogram", kGroups, histograms(x)},
      {"texture", kGroups, tabulate(kThreads, [&](uint32_t i) { return filtered_brightness(inputs.picture, i); })},
      {"occlusion", kRayGroups, occlusions(inputs), 1e-4},
  };
}

}  // namespace sheen::bench
