#include <bit>
#include <cmath>

#include "base/format.h"
#include "kernel/library/image.h"
#include "tests/kernel/shader.h"

namespace sheen::testing {
namespace {

using namespace kernel::library;
using Bytes = std::vector<uint8_t>;

constexpr Format kOneFloat = Format::of(Encoding::Float, 1, 32);

template <class T>
Blob image_of(const Image& image, const std::vector<T>& texels) {
  Blob blob = lay_out(image, {reinterpret_cast<const uint8_t*>(texels.data()), texels.size() * sizeof(T)});
  EXPECT_EQ(blob.error, "");
  return blob;
}

Floats counting(uint32_t count) {
  return table<float>(count, [](uint32_t i) { return i; });
}

// Gives the components of a list of expressions, which may use the declarations.
class Probe {
 public:
  Probe(std::string_view declarations, uint32_t count, std::string_view expressions)
      : count_(count),
        shader_(format(R"({}
          RWStructuredBuffer<float> results;
          [numthreads(1, 1, 1)] void main() {{
            float values[{}] = {{{}}};
            [unroll] for (uint i = 0; i < {}; ++i) results[i] = values[i];
          }})",
                       declarations, count, expressions, count)) {}

  Floats operator()(std::vector<Blob> blobs) const {
    Floats results(count_);
    std::vector<kernel::Descriptor> arguments;
    arguments.reserve(blobs.size() + 1);
    for (Blob& blob : blobs) arguments.push_back(blob.descriptor());
    arguments.push_back(view(results));
    shader_.run(arguments);
    return results;
  }

 private:
  uint32_t count_;
  Shader shader_;
};

Sampler linear_sampler(Address address = Address::Clamp) {
  Sampler sampler = kPointSampler;
  sampler.min_filter = sampler.mag_filter = sampler.mip_filter = Filter::Linear;
  for (Address& axis : sampler.address) axis = address;
  return sampler;
}

TEST(KernelImages, LoadsConvertFormats) {
  const Probe probe("Buffer<float4> items;", 8, "items[0], items[1]");
  const auto load = [&](Format format, const Bytes& bytes) { return probe({image_of({format}, bytes)}); };
  expect_items(load(Format::of(Encoding::Unorm, 4, 8), {255, 0, 255, 0}), {1, 0, 1, 0, 0, 0, 0, 0});
  expect_items(load(Format::of(Encoding::Unorm, 1, 8), {255}), {1, 0, 0, 1, 0, 0, 0, 1});
  expect_items(load(Format::of(Encoding::Snorm, 2, 8), {0x80, 0x7f}), {-1, 1, 0, 1, 0, 0, 0, 1});
  expect_items(load(Format::of(Encoding::Float, 2, 16), {0, 0x3c, 0, 0xc0}), {1, -2, 0, 1, 0, 0, 0, 1});
  expect_items(load({Encoding::Float, {11, 11, 10}}, {0xc0, 0x03, 0x20, 0x70}), {1, 2, 0.5, 1, 0, 0, 0, 1});
  expect_items(load({Encoding::Unorm, {10, 10, 10, 2}}, {0xff, 0x03, 0, 0x40}), {1, 0, 0, 1.F / 3, 0, 0, 0, 0});
  const Floats srgb = load(Format::of(Encoding::Srgb, 4, 8), {188, 0, 0, 51});
  EXPECT_NEAR(srgb[0], 0.5029, 1e-4);
  EXPECT_FLOAT_EQ(srgb[3], 0.2F);
  expect_items(probe({Blob{}}), Floats(8));
}

TEST(KernelImages, StoresKeepWhatTheFormatHolds) {
  const auto store = [](const Shader& shader, Format format) {
    const Image image{format};
    Blob blob = image_of(image, Bytes(format.texel_size()));
    shader.run({blob.descriptor()});
    return read_texels(image, blob);
  };
  const Shader reals(
      "RWBuffer<float4> b; [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {"
      "  b[i] = float4(-2, 0.25, 3, 1) + i; }");
  expect_items(store(reals, Format::of(Encoding::Unorm, 4, 8)), {0, 64, 255, 255});
  expect_items(store(reals, Format::of(Encoding::Snorm, 3, 8)), {0x81, 32, 127});
  expect_items(store(reals, Format::of(Encoding::Float, 2, 16)), {0, 0xc0, 0, 0x34});
  expect_items(store(reals, {Encoding::Float, {11, 11, 10}}), {0, 0, 0x1a, 0x84});
  const Shader integers("RWBuffer<int16_t3> b; [numthreads(1, 1, 1)] void main() { b[0] = int16_t3(-300, 5, 200); }");
  expect_items(store(integers, Format::of(Encoding::SInt, 3, 8)), {0x80, 5, 127});
  expect_items(store(integers, Format::of(Encoding::UInt, 3, 8)), {255, 5, 200});
}

TEST(KernelImages, AtomicsAndWideTexels) {
  const Shader shader(R"(
      RWTexture2D<uint> counts;
      RWBuffer<uint64_t> wide;
      [numthreads(8, 8, 1)] void main(uint2 id : SV_GroupThreadID) {
        InterlockedAdd(counts[id / 3], 1);
        InterlockedAdd(wide[0], 1ull << 30);
        if (all(id == 0)) wide[1] = wide[1] * 2;
      })");
  const Image square{Format::of(Encoding::UInt, 1, 32), {2, 2, 1}};
  const Image pair{Format::of(Encoding::UInt, 1, 64), {2, 1, 1}};
  Blob counts = image_of(square, Words{0, 1, 2, 3});
  Blob wide = image_of(pair, Words{7, 0, 0x80000001, 1});
  shader.run({counts.descriptor(), wide.descriptor()});
  expect_items(counts.words, image_of(square, Words{9, 10, 11, 12}).words);
  expect_items(wide.words, image_of(pair, Words{7, 16, 2, 3}).words);
}

TEST(KernelImages, LoadsAndSizesOfEachShape) {
  const Probe probe(R"(
      Texture2DArray<float> layers; Texture3D<float> volume; Texture2DMS<float> samples;
      float4 size(uint mip) { float4 s; layers.GetDimensions(mip, s.x, s.y, s.z, s.w); return s; })",
                    20, R"(layers.Load(int4(1, 1, 1, 0), int2(2, 0)), layers.mips[1][uint3(1, 0, 1)],
      layers.Load(int4(4, 0, 0, 0)), layers.Load(int4(0, 1, 0, 1)), layers.Load(int4(0, 0, 2, 0)), layers.Load(int4(1, 0, 0, 2)),
      volume[uint3(1, 0, 1)], volume[uint3(1, 0, -1)], samples.Load(int2(1, 0), 2), samples.Load(int2(1, 0), 4),
      samples.GetSamplePosition(1), size(1), size(2))");
  expect_items(
      probe({image_of({kOneFloat, {4, 2, 1}, 2, 2}, counting(20)), image_of({kOneFloat, {2, 2, 2}}, counting(8)),
             image_of({kOneFloat, {2, 1, 1}, 1, 1, 4}, counting(8))}),
      {15, 19, 0, 0, 0, 0, 5, 0, 5, 0, 0.375, -0.125, 2, 1, 2, 2, 0, 0, 0, 2});
}

TEST(KernelImages, AddressModes) {
  const Probe probe(
      "Texture1D<float> row; SamplerState s; float at(float x, int by = 0) { return row.SampleLevel(s, x / 4, 0, by); "
      "}",
      6, "at(-5.5), at(-1.5), at(0), at(1.75), at(4.5), at(0.5, 6)");
  const auto sample = [&](Address address) {
    Sampler sampler = linear_sampler(address);
    sampler.border[0] = 100;
    return probe({image_of({kOneFloat, {4, 1, 1}}, counting(4)), lay_out(sampler)});
  };
  expect_items(sample(Address::Clamp), {0, 0, 0, 1.25, 3, 3});
  expect_items(sample(Address::Wrap), {2, 2, 1.5, 1.25, 0, 2});
  expect_items(sample(Address::Mirror), {2, 1, 0, 1.25, 3, 1});
  expect_items(sample(Address::MirrorOnce), {3, 1, 0, 1.25, 3, 3});
  expect_items(sample(Address::Border), {100, 100, 50, 1.25, 100, 100});
  expect_items(probe({Blob{}, Blob{}}), Floats(6));
}

TEST(KernelImages, FiltersAndLevels) {
  const Probe probe("Texture2D<float> t; SamplerState s; static const float2 uv = {0.5, 0.25};", 4, R"(
      t.SampleLevel(s, uv, 0), t.SampleLevel(s, uv, 0.25), t.SampleGrad(s, uv, float2(1, 0), 0), t.SampleGrad(s, uv, 0, 0, 0, 9))");
  const Blob texture = image_of({kOneFloat, {2, 2, 1}, 1, 2}, Floats{0, 8, 16, 24, 40});
  Sampler sampler = linear_sampler();
  expect_items(probe({texture, lay_out(sampler)}), {4, 13, 40, 40});
  sampler.reduction = Reduction::Least;
  expect_items(probe({texture, lay_out(sampler)}), {0, 0, 40, 40});
  sampler.reduction = Reduction::Greatest;
  expect_items(probe({texture, lay_out(sampler)}), {8, 40, 40, 40});
  sampler.reduction = Reduction::Mean;
  sampler.mag_filter = sampler.mip_filter = Filter::Point;
  expect_items(probe({texture, lay_out(sampler)}), {8, 4, 40, 40});
  sampler.lod_bias = 1;
  expect_items(probe({texture, lay_out(sampler)}), {40, 40, 40, 40});
  sampler.max_lod = 0;
  expect_items(probe({texture, lay_out(sampler)}), {8, 8, 8, 40});
}

TEST(KernelImages, DerivativesPickTheLevel) {
  const Shader shader(R"(
      Texture2D<float> t; SamplerState s; RWStructuredBuffer<float4> results;
      [numthreads(2, 2, 1)] void main(uint2 id : SV_GroupThreadID) {
        results[0] = float4(t.Sample(s, id * 0.5), t.SampleBias(s, id * 0.5, 0.5), t.CalculateLevelOfDetail(s, id * 4.0),
                            t.CalculateLevelOfDetailUnclamped(s, id * 4.0));
      })");
  Blob texture = image_of({kOneFloat, {4, 4, 1}, 1, 3}, table<float>(21, [](uint32_t i) {
                            return i < 16 ? 0 : i < 20 ? 10 : 20;
                          }));
  Blob sampler = lay_out(linear_sampler());
  Floats results(4);
  shader.run({texture.descriptor(), sampler.descriptor(), view(results)});
  expect_items(results, {10, 15, 2, 4});
}

TEST(KernelImages, VolumesAndLayers) {
  const Probe probe("Texture3D<float> volume; Texture1DArray<float> rows; Texture1D<uint> integers; SamplerState s;", 4,
                    R"(volume.SampleLevel(s, float3(0.5, 0.25, 0.625), 0), rows.SampleLevel(s, float2(0.5, 1.4), 0),
                       rows.SampleLevel(s, float2(0.5, 7), 0), integers.SampleLevel(s, 0.6, 0))");
  expect_items(
      probe({image_of({kOneFloat, {2, 2, 2}}, counting(8)), image_of({kOneFloat, {2, 1, 1}, 3}, counting(6)),
             image_of({Format::of(Encoding::UInt, 1, 32), {2, 1, 1}}, Words{5, 6}), lay_out(linear_sampler())}),
      {3.5, 2.5, 4.5, 6});
}

TEST(KernelImages, GathersAndComparisons) {
  const Probe probe("Texture2D<float2> t; SamplerState s; SamplerComparisonState c;", 13, R"(
      t.GatherGreen(s, 0.5), t.GatherRed(s, 0.5, int2(1, 0)), t.GatherCmp(c, 0.5, 2), t.SampleCmpLevelZero(c, 0.5, 4.5))");
  Sampler sampler = linear_sampler(Address::Border);
  sampler.border[0] = -1;
  sampler.comparison = Comparison::LessEqual;
  expect_items(probe({image_of({Format::of(Encoding::Float, 2, 32), {2, 2, 1}}, counting(8)), lay_out(sampler),
                      lay_out(sampler)}),
               {5, 7, 3, 1, 6, -1, -1, 2, 1, 1, 1, 0, 0.25});
}

// Each texel holds its own direction, so a sample anywhere, on an edge too, must give about the direction asked for.
TEST(KernelImages, CubesHaveNoSeams) {
  constexpr uint32_t kSize = 8;
  Floats texels(size_t{6} * kSize * kSize * 3);  // The first cube of two is black.
  for (uint32_t i = 0; i < 6 * kSize * kSize; ++i) {
    const float u = (static_cast<float>(i % kSize) + 0.5F) / 4 - 1;
    const float v = (static_cast<float>(i / kSize % kSize) + 0.5F) / 4 - 1;
    const std::array<float, 3> d = std::to_array<std::array<float, 3>>(
        {{1, -v, -u}, {-1, -v, u}, {u, 1, v}, {u, -1, -v}, {u, -v, 1}, {-u, -v, -1}})[i / kSize / kSize];
    for (const float part : d) texels.push_back(part / std::hypot(d[0], d[1], d[2]));
  }
  const Shader shader(R"(
      TextureCubeArray<float3> cubes; SamplerState s; RWStructuredBuffer<float> errors;
      [numthreads(9, 9, 9)] void main(uint3 id : SV_GroupThreadID, uint index : SV_GroupIndex) {
        if (all(id == 4)) return;
        errors[index] = distance(cubes.SampleLevel(s, float4(id - 4.0, 1), 0), normalize(id - 4.0));
      })");
  Blob cubes = image_of({Format::of(Encoding::Float, 3, 32), {kSize, kSize, 1}, 12, 1, 1, true}, texels);
  Blob sampler = lay_out(linear_sampler());
  Floats errors(729);
  shader.run({cubes.descriptor(), sampler.descriptor(), view(errors)});
  for (const float error : errors) ASSERT_LT(error, 0.025);
}

TEST(KernelImages, LanesPickTheirOwnTextures) {
  const Shader shader(R"(
      Texture2D<float> textures[3]; SamplerState s; RWStructuredBuffer<float> results;
      [numthreads(6, 1, 1)] void main(uint i : SV_GroupIndex) {
        results[i] = textures[NonUniformResourceIndex(i % 3)].SampleLevel(s, 0.5, 0);
      })");
  Blob bytes = image_of({Format::of(Encoding::Unorm, 1, 8)}, Bytes{255});
  Blob floats = image_of({kOneFloat, {2, 2, 1}}, counting(4));
  Blob sampler = lay_out(linear_sampler());
  std::vector<kernel::Descriptor> textures{bytes.descriptor(), floats.descriptor(), {}};
  Floats results(6);
  shader.run({view(textures), sampler.descriptor(), view(results)});
  expect_items(results, {1, 1.5, 0, 1, 1.5, 0});
}

TEST(KernelImages, ManyUsesShareRoutines) {
  const Shader shader(R"(
      Texture2D<float> textures[3]; SamplerState s; RWTexture2D<float> copy; RWStructuredBuffer<float> results;
      [numthreads(6, 1, 1)] void main(uint i : SV_GroupIndex) {
        Texture2D<float> mine = textures[NonUniformResourceIndex(i % 3)];
        float sum = 0;
        [unroll] for (uint tap = 0; tap < 4; ++tap) sum += mine.SampleLevel(s, 0.25 + 0.5 * uint2(tap % 2, tap / 2), 0);
        if (i == 4) return;
        [unroll] for (uint x = 0; x < 8; ++x) copy[uint2(x, i)] = mine[uint2(x, 0)] + 10;
        results[i] = sum + copy[uint2(1, i)];
      })");
  Blob bytes = image_of({Format::of(Encoding::Unorm, 1, 8)}, Bytes{255});
  Blob floats = image_of({kOneFloat, {2, 2, 1}}, counting(4));
  Blob copy = image_of({kOneFloat, {8, 6, 1}}, Floats(48));
  Blob sampler = lay_out(linear_sampler());
  std::vector<kernel::Descriptor> textures{bytes.descriptor(), floats.descriptor(), {}};
  Floats results(6);
  shader.run({view(textures), sampler.descriptor(), copy.descriptor(), view(results)});
  expect_items(results, {14, 17, 10, 14, 0, 10});
}

TEST(KernelImages, TexelsReadBackAsTheyWere) {
  const Bytes bytes = table<uint8_t>(6 * 5 * 4, [](uint32_t i) { return i; });
  for (const Format format : {Format::of(Encoding::Srgb, 4, 8), Format::of(Encoding::Snorm, 2, 16),
                              Format::of(Encoding::Float, 2, 16), Format{Encoding::UInt, {10, 10, 10, 2}}}) {
    const Image cube{format, {2, 2, 1}, 6, 2, 1, true};
    expect_items(read_texels(cube, image_of(cube, bytes)), bytes);
  }
}

TEST(KernelImages, BadImagesAreExplained) {
  EXPECT_TRUE(mentions(lay_out({kOneFloat, {2, 1, 1}}, Bytes(4)).error, "need 8 bytes, but there are 4"));
  EXPECT_TRUE(mentions(lay_out({kOneFloat, {2, 1, 1}, 1, 3}, {}).error, "from 1 to 2 mips"));
  EXPECT_TRUE(mentions(lay_out({kOneFloat, {65536, 65536, 1}}, {}).error, "2 GB"));
  EXPECT_TRUE(mentions(lay_out({Format::of(Encoding::Float, 1, 8)}, {}).error, "no such format"));
  EXPECT_TRUE(mentions(lay_out({kOneFloat, {2, 1, 1}, 6, 1, 1, true}, {}).error, "six square layers"));
}

}  // namespace
}  // namespace sheen::testing
