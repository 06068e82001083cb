#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "bench/examples.h"
#include "dxil/pdb.h"
#include "dxil/read/container.h"
#include "sheen/compile.h"
#include "spirv/binary/words.h"
#include "tests/harness/describe.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::test {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view kDebuggedShader = R"(static float total;
float twice(float x) { return x * 2; }
float main(float2 uv : UV, uint n : N) : SV_Target {
  float2 table[3];
  for (uint i = 0; i < n; ++i) {
    table[i] = uv;
    total += twice(uv.y);
  }
  return table[n].y + total;
}
)";

CompileResult compile_with(Words arguments, const Words& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  DiskFiles files;
  CompileResult result = compile(arguments, files);
  EXPECT_EQ(result.diagnostics, "");
  return result;
}

std::string part_of(std::string_view container, std::string_view code) {
  Diagnostics diagnostics;
  const std::optional<dxil::Input> part = dxil::Container(container, diagnostics).find(code);
  return part ? std::string(part->bytes()) : "";
}

std::string part_names(std::string_view container) {
  Diagnostics diagnostics;
  const dxil::Container whole(container, diagnostics);
  std::string names;
  for (const dxil::Container::Part& part : whole.parts()) names.append(names.empty() ? "" : " ").append(part.code);
  return names;
}

// The opcode and length of each instruction of the functions, but for debug information.
std::vector<uint32_t> spirv_code(const std::string& module) {
  std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
  std::memcpy(words.data(), module.data(), module.size());
  std::vector<uint32_t> code;
  uint32_t debug_set = 0;
  for (size_t at = 5; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const auto op = static_cast<spv::Op>(words[at] & spv::OpCodeMask);
    if (op == spv::Op::OpExtInstImport && std::strstr(&module[(at + 2) * sizeof(uint32_t)], "DebugInfo"))
      debug_set = words[at + 1];
    const bool is_debug = op == spv::Op::OpLine || (op == spv::Op::OpExtInst && words[at + 3] == debug_set);
    if (!is_debug && (op == spv::Op::OpFunction || !code.empty())) code.push_back(words[at]);
  }
  return code;
}

TEST(DebugInformation, LeavesTheExamplesCodeAsItIs) {
  for (const bench::Job& job : bench::example_jobs()) {
    for (const std::string_view level : {"-O3", "-Od"}) {
      SCOPED_TRACE(job.title + std::string(level));
      Words arguments(job.arguments.begin(), job.arguments.end());
      arguments.push_back(level);
      const std::string plain = compile_with(arguments, {}).object;
      if (plain.starts_with("DXBC")) {
        const std::string debugged = compile_with(arguments, {"-Zi", "--verify-ir"}).object;
        EXPECT_NE(part_of(debugged, "ILDB"), "");
        EXPECT_TRUE(part_of(debugged, "DXIL") == part_of(plain, "DXIL"));
        continue;
      }
      const std::string debugged =
          compile_with(arguments, {level == "-Od" ? "-fspv-debug=rich" : "-fspv-debug=vulkan-with-source"}).object;
      EXPECT_NE(describe(debugged, job.title).find("DebugScope"), std::string::npos);
      EXPECT_TRUE(spirv_code(debugged) == spirv_code(plain));
    }
  }
}

class DebugFiles : public testing::Test {
 protected:
  CompileResult build(const Words& options) { return compile_with({"-T", "ps_6_0", source}, options); }
  std::string dump(std::string_view bytes) { return compile_with({"-dumpbin", folder.write("dump", bytes)}, {}).text; }
  static std::string pdb_container(const CompileResult& result) {
    Diagnostics diagnostics;
    return dxil::container_of_pdb(result.pdb.bytes, diagnostics);
  }

  ScratchFolder folder;
  std::string source = folder.write("a.hlsl", kDebuggedShader);
};

TEST_F(DebugFiles, GoWhereTheOptionsSay) {
  struct Case {
    Words options;
    std::string_view container;
    std::string_view pdb;
  };
  const Case cases[] = {
      {{"-Zi"}, "ILDB STAT ILDN HASH DXIL", "ILDN HASH SRCI VERS ILDB"},
      {{"-Zi", "-Fd", "a.pdb"}, "STAT ILDN HASH DXIL", "ILDN HASH SRCI VERS ILDB"},
      {{"-Zi", "-Fd", "a.pdb", "-Qembed_debug"}, "ILDB STAT ILDN HASH DXIL", "ILDN HASH SRCI VERS ILDB"},
      {{"-Zi", "-Qstrip_debug", "-Qsource_in_debug_module"}, "STAT ILDN HASH DXIL", "ILDN HASH VERS ILDB"},
      {{"-Zs", "-Qstrip_reflect", "-Qpdb_in_private"}, "ILDN HASH DXIL PRIV", "ILDN HASH SRCI STAT VERS"},
  };
  for (const Case& each : cases) {
    const CompileResult result = build(each.options);
    EXPECT_EQ(part_names(result.object), "SFI0 ISG1 OSG1 PSV0 " + std::string(each.container));
    EXPECT_EQ(part_names(pdb_container(result)), each.pdb);
    const std::string sources = part_of(pdb_container(result), "SRCI");
    EXPECT_NE((sources.empty() ? dump(result.pdb.bytes) : sources).find("static float total"), std::string::npos);
  }
}

TEST_F(DebugFiles, AreNamedForTheHash) {
  const CompileResult result = build({"-Zi", "-Fd", "pdbs/"});
  std::string name;
  for (const char byte : part_of(result.object, "HASH").substr(4)) name += format("{:02x}", static_cast<uint8_t>(byte));
  ASSERT_EQ(result.files.size(), 1U);
  EXPECT_EQ(result.files[0].path, "pdbs/" + name + ".pdb");
  EXPECT_EQ(part_of(result.object, "HASH"), part_of(build({}).object, "HASH"));

  const std::string with_source = build({"-Zi", "-Zss"}).pdb.path;
  folder.write("a.hlsl", std::string(kDebuggedShader) + "// A comment.\n");
  EXPECT_EQ(build({"-Zi"}).pdb.path, result.pdb.path);
  EXPECT_NE(build({"-Zi", "-Zss"}).pdb.path, with_source);
}

TEST_F(DebugFiles, DescribeVariablesAndInlinedCalls) {
  const std::string listing = dump(build({"-Zi", "-Qstrip_debug"}).pdb.bytes);
  for (const std::string_view text :
       {R"(var:"uv" !DIExpression(DW_OP_bit_piece, 32, 32) func:"main")", R"(var:"x" !DIExpression() func:"twice")",
        R"(var:"global.total")", "@llvm.dbg.declare(metadata [3 x float]*", "!{i32 32, i32 64, i32 3}",
        "distinct !DILocation(line: 7, column: 14", R"(name: "vector<float, 2>")"}) {
    EXPECT_NE(listing.find(text), std::string::npos) << text;
  }
}

TEST_F(DebugFiles, AreLiftedWithTheirVariables) {
  const std::string text = compile_with({"--emit-ir", folder.write("a.dxil", build({"-Zi"}).object)}, {}).text;
  for (const std::string_view line : {"debug &uv: f32x2 [in=~main, parameter=1]\n", "debug &total: f32\n",
                                      "debug &x: f32 [in=~twice, parameter=1]\n", "note &uv[1] = %", " by (3, 2)\n"}) {
    EXPECT_NE(text.find(line), std::string::npos) << line;
  }
}

TEST_F(DebugFiles, AreRefusedIfCutShort) {
  const std::string pdb = build({"-Zi"}).pdb.bytes;
  DiskFiles files;
  const std::string path = folder.write("short.pdb", pdb.substr(0, pdb.size() / 2));
  EXPECT_NE(compile(Words{"-dumpbin", path}, files).diagnostics.find("the PDB is damaged"), std::string::npos);
}

TEST_F(DebugFiles, HoldASourceLongerThanASpirvInstruction) {
  folder.write("a.hlsl", "//" + std::string(300000, 'x') + "\n#line 900\n" + std::string(kDebuggedShader));
  EXPECT_NE(describe(build({"-spirv", "-Zi"}).object, "").find("OpSourceContinued"), std::string::npos);
  EXPECT_NE(describe(build({"-spirv", "-fspv-debug=vulkan-with-source"}).object, "").find("DebugSourceContinued"),
            std::string::npos);
}

}  // namespace
}  // namespace sheen::test
