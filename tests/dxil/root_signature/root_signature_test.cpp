#include "dxil/root_signature/root_signature.h"

#include <gtest/gtest.h>

#include <cstring>

namespace sheen::dxil {
namespace {

using Words = std::vector<uint32_t>;

Words words_of(std::string_view text, uint32_t minor) {
  Diagnostics diagnostics;
  const std::optional<RootSignature> signature = parse_root_signature(text, {}, minor, diagnostics);
  if (!signature) return {};
  const std::vector<uint8_t> bytes = serialize(*signature);
  Words words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

// The first message, without its opening words.
std::string fault_in(std::string_view text, uint32_t minor = 1) {
  Diagnostics diagnostics;
  if (parse_root_signature(text, {}, minor, diagnostics)) return "";
  return diagnostics.list()[0].message.substr(std::strlen("in the root signature, "));
}

std::string binding_fault(std::string_view text, ir::Stage stage, const UsedRegisters& used) {
  Diagnostics diagnostics;
  const std::optional<RootSignature> signature = parse_root_signature(text, {}, 1, diagnostics);
  if (signature) check_bindings(*signature, stage, {&used, 1}, diagnostics);
  return diagnostics.has_errors() ? diagnostics.list()[0].message : "";
}

TEST(RootSignature, SerializesVersion11) {
  const std::string_view text =
      "RootFlags(DENY_HULL_SHADER_ROOT_ACCESS | allow_stream_output), RootConstants(b3, num32BitConstants = 5),"
      "DescriptorTable(UAV(u1, space = 2, numDescriptors = unbounded, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE),"
      "                visibility = SHADER_VISIBILITY_PIXEL),"
      "StaticSampler(s4, filter = FILTER_MINIMUM_MIN_MAG_MIP_LINEAR, addressV = TEXTURE_ADDRESS_CLAMP, minLOD = .5f),"
      "SRV(t6, flags = DATA_STATIC),";
  // clang-format off
  const Words expected{
      2, 3, 24, 1, 116, 0x44,                       // The header.
      1, 0, 60,  0, 5, 72,  3, 0, 104,              // Each parameter's type, visibility and offset.
      3, 0, 5,                                      // The constants.
      1, 80,  1, UINT32_MAX, 1, 2, 3, UINT32_MAX,   // The table, and its range.
      6, 0, 8,                                      // The descriptor.
      0x115, 1, 3, 1, 0, 16, 4, 2, 0x3f000000, 0x7f7fffff, 4, 0, 0};
  // clang-format on
  EXPECT_EQ(words_of(text, 1), expected);
}

TEST(RootSignature, Version10HasNoFlags) {
  EXPECT_EQ(words_of("CBV(b1), DescriptorTable(Sampler(s2, offset = 7))", 0),
            (Words{1, 2, 24, 0, 84, 0, 2, 0, 48, 0, 0, 56, 1, 0, 1, 64, 3, 1, 2, 0, 7}));
  EXPECT_EQ(fault_in("CBV(b0, flags = 0)", 0), "version 1.0 has no flags on descriptors");
}

TEST(RootSignature, SyntaxErrors) {
  EXPECT_EQ(fault_in(""), "");
  EXPECT_EQ(fault_in("CBV(b0) SRV(t0)"), "expected ',', but found 'SRV'");
  EXPECT_EQ(fault_in("CBV(b0"), "expected ')', but found the end");
  EXPECT_EQ(fault_in("CBV(t0)"), "expected a 'b' register or a setting of CBV, but found 't0'");
  EXPECT_EQ(fault_in("CBV(space = 1)"), "'CBV(space = 1)' needs a register");
  EXPECT_EQ(fault_in("CBV(b0, space = 1, space = 1)"), "space is given twice in one CBV");
  EXPECT_EQ(fault_in("CBV(b0, space = 4294967296)"), "expected a value for space, but found '4294967296'");
  EXPECT_EQ(fault_in("RootConstants(b0)"), "'RootConstants(b0)' needs num32BitConstants");
  EXPECT_EQ(fault_in("RootFlags(0), RootFlags(0)"), "RootFlags is given twice");
  EXPECT_EQ(fault_in("StaticSampler(s0, maxLOD = 1e39)"), "expected a float for maxLOD, but found '1e39'");
}

TEST(RootSignature, Rules) {
  EXPECT_EQ(fault_in("SRV(t3, visibility = SHADER_VISIBILITY_HULL), SRV(t3, visibility = SHADER_VISIBILITY_PIXEL)"),
            "");
  EXPECT_EQ(fault_in("SRV(t3), DescriptorTable(SRV(t0, numDescriptors = 4))"),
            "'SRV(t0, numDescriptors = 4)' overlaps 'SRV(t3)'");
  EXPECT_EQ(fault_in("DescriptorTable(visibility = SHADER_VISIBILITY_ALL)"),
            "'DescriptorTable(visibility = SHADER_VISIBILITY_ALL)' has no ranges");
  EXPECT_EQ(fault_in("DescriptorTable(SRV(t0), Sampler(s0))"),
            "'Sampler(s0)' mixes samplers and other resources in one table");
  EXPECT_EQ(fault_in("DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0))"),
            "'UAV(u0)' follows an unbounded range, so it needs an offset");
  EXPECT_EQ(fault_in("UAV(u0, flags = DATA_STATIC | DATA_VOLATILE)"),
            "'UAV(u0, flags = DATA_STATIC | DATA_VOLATILE)' has more than one DATA flag");
  EXPECT_EQ(fault_in("StaticSampler(s0, mipLODBias = 16)"),
            "'StaticSampler(s0, mipLODBias = 16)' needs a mipLODBias from -16 to 15.99");
}

TEST(RootSignature, MustBindWhatIsUsed) {
  const std::string_view table = "DescriptorTable(SRV(t2, numDescriptors = 3), visibility = SHADER_VISIBILITY_PIXEL)";
  UsedRegisters images{.name = "images", .register_class = 't', .first = 2, .count = 3, .needs_table = true};
  EXPECT_EQ(binding_fault(table, ir::Stage::Pixel, images), "");
  EXPECT_EQ(binding_fault(table, ir::Stage::Compute, images),
            "the root signature does not fully bind 'images' (t2, space0) for the compute shader");
  EXPECT_EQ(binding_fault(format("RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS), {}", table), ir::Stage::Pixel, images),
            "'images' is used, but the root signature denies the pixel shader all access");
  images.count = 4;
  EXPECT_NE(binding_fault(table, ir::Stage::Pixel, images), "");
  images.count = RootClause::kUnbounded;
  EXPECT_EQ(binding_fault(table, ir::Stage::Pixel, images), "");
  EXPECT_TRUE(binding_fault("SRV(t2)", ir::Stage::Pixel, images).starts_with("'images' needs a descriptor table"));
}

TEST(RootSignature, HasALimitOfRanges) {
  std::string text = "CBV(b0)";
  for (int i = 0; i < 8192; ++i) text += format(", SRV(t{})", i);
  Diagnostics diagnostics;
  EXPECT_FALSE(parse_root_signature(text, {}, 1, diagnostics));
  EXPECT_EQ(diagnostics.list().back().message, "the root signature binds 8193 ranges of registers; the limit is 8192");

  // A hundred tables share a hundred rows.
  Words words{1, 100, 24, 0, 0, 0};
  for (int i = 0; i < 100; ++i) words.insert(words.end(), {0, 0, 24 + 1200});
  words.insert(words.end(), {100, 24 + 1208});
  words.resize(words.size() + 500);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * 4);
  EXPECT_THROW(load_root_signature(bytes, {}, 1, diagnostics), CompileAborted);
  EXPECT_EQ(diagnostics.list().back().message,
            "the RTS0 part is damaged at offset 0: its tables have more than 8192 ranges");
}

}  // namespace
}  // namespace sheen::dxil
