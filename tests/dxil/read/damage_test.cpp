#include <gtest/gtest.h>

#include "dxil/bitcode/bitstream.h"
#include "dxil/read/program.h"
#include "tests/dxil/read/shaders.h"

namespace sheen::test {
namespace {

constexpr std::string_view kVictim = R"(
  cbuffer Settings { float scale; };
  Texture2D<float2> image;
  RWStructuredBuffer<float2> results;
  groupshared uint tile[4];
  [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
    for (uint k = 0; k < i; ++k) InterlockedAdd(tile[k], WaveActiveSum(k));
    results[i] = image[tile[i].xx] * scale;
  })";

std::string victim() { return container_of(kVictim, {"-T", "cs_6_6"}); }
std::string dump_error(std::string_view bytes) { return compile_input(bytes, {"-dumpbin"}).diagnostics; }

std::string unsigned_copy(std::string container) { return container.replace(4, 16, 16, '\0'); }

TEST(DamagedContainer, NamesThePartThatIsCutShort) {
  const std::string container = victim();
  const size_t contents = container.find("DXIL", container.find("HASH")) + 8;
  EXPECT_EQ(dump_error(container.substr(0, container.size() - 8)),
            "error: the DXIL part is damaged at offset " + std::to_string(contents) +
                ": it runs past the end, at offset " + std::to_string(container.size() - 8) + "\n");
  EXPECT_EQ(dump_error("DXBC"),
            "error: the container is damaged at offset 4: a field runs past the end, at offset 4\n");
}

TEST(DamagedContainer, NamesTheOffsetInTheContainer) {
  std::string container = victim();
  const size_t magic = container.find("BC\xc0\xde");
  container[magic] = 'X';
  EXPECT_EQ(dump_error(container),
            "error: the STAT part is damaged at offset " + std::to_string(magic) + ": expected LLVM bitcode\n");
}

TEST(DamagedContainer, RunsOnlyAsItWasSigned) {
  std::string container = victim();
  container[container.find("HASH") + 12] ^= 1;
  EXPECT_EQ(lifted_text(container),
            "error: the container is damaged at offset 4: its digest is not that of its contents\n");
  EXPECT_EQ(dump_error(container), "warning: the container has changed since it was signed\n");
  EXPECT_EQ(lifted_text(unsigned_copy(container)), lifted_text(victim()));
}

TEST(DamagedContainer, IsToldFromFxcs) {
  std::string container = victim();
  container.replace(container.find("DXIL", container.find("HASH")), 4, "SHEX");
  EXPECT_EQ(dump_error(container),
            "error: the container holds FXC's byte code, from before Shader Model 6, and no DXIL\n");
}

TEST(DamagedContainer, CannotListOnePartAgainAndAgain) {
  std::string container = victim();
  for (size_t entry = 32; entry < 52; entry += 4)
    container.replace(entry, 4, container, 32 + 4 * (container[28] - 1), 4);
  EXPECT_NE(dump_error(container).find(": its parts overlap"), std::string::npos);
}

TEST(DamagedContainer, CannotUnpackToFarMoreThanItsSize) {
  using namespace dxil::bitcode;
  BitstreamWriter stream(0);
  stream.fixed(kMagic, 32);
  stream.block(BlockCode::Module, [&] {
    // Its letters take no bits.
    stream.abbreviate({{FieldForm::Literal, static_cast<uint32_t>(ModuleCode::Triple)},
                       {FieldForm::Array},
                       {FieldForm::Literal, 'a'}});
    for (int i = 0; i < 1000; ++i) {
      stream.begin_entry(BitstreamWriter::kFirstAbbreviation);
      stream.field(1000);
    }
  });
  const std::vector<uint32_t> words = stream.finish();
  Diagnostics diagnostics;
  const dxil::Input input({reinterpret_cast<const char*>(words.data()), words.size() * 4}, diagnostics);
  EXPECT_THROW(dxil::read_program(input), CompileAborted);
  EXPECT_TRUE(diagnostics.list().back().message.ends_with("far more than bitcode of its size can hold"));
}

// Some changes leave another shader that is just as good.
TEST(DamagedContainer, IsReadOrRefusedWhicheverByteChanges) {
  const std::string container = unsigned_copy(container_of(kVictim, {"-T", "cs_6_6", "-Qstrip_reflect"}));
  size_t refused = 0;
  for (size_t at = 20; at < container.size(); ++at) {
    std::string changed = container;
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    const CompileResult result = compile_input(changed, {at % 3 == 0 ? "-dumpbin" : "--emit-ir"});
    if (result.succeeded) continue;
    ++refused;
    EXPECT_NE(result.diagnostics.find(" at offset "), std::string::npos) << result.diagnostics;
  }
  EXPECT_GT(refused, container.size() / 4);
}

}  // namespace
}  // namespace sheen::test
