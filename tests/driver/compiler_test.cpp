// A reusable compiler shares work, and gives what separate compiles give.
#include "sheen/compiler.h"

#include <gtest/gtest.h>

#include <map>

#include "base/format.h"

namespace sheen::test {
namespace {

class Sharing : public testing::Test, private FileSource {
 protected:
  Sharing() {
    std::string& header = files_["common.h"] =
        "#ifndef SCALE\n#define SCALE 2\n#endif\n"
        "float later(float x);\n"
        "template <typename T> struct Box { T value; T twice() { return value * SCALE; } };\n"
        "Texture2D<float> picture : register(ps, t3) : register(t1);\n"
        "float4 old_style() : POSITION { return 1; }\n"
        "float narrow(float2 x) { return x; }\n";
    for (int i = 0; i < 400; ++i) header += format("float f{0}(float x) {{ return x * SCALE + {0}; }}\n", i);
    files_["main.hlsl"] =
        "#include \"common.h\"\n"
        "float later(float x) { return x + OFFSET; }\n"
        "float main(float x : X) : SV_Target { Box<TYPE> box = {x}; return later(f7(box.twice())) + picture[x.xx]; }\n";
  }

  // Compiles thrice, since a prefix is kept the second time that it is seen. Gives the tokens that the last one shared.
  uint64_t check(std::vector<std::string_view> flags, bool succeeds = true) {
    flags.insert(flags.begin(),
                 {"-T", "ps_6_0", "-Wno-conversion", "-Wno-macro-redefined", "-DOFFSET=1", "-DTYPE=float"});
    if (!flags.back().ends_with(".hlsl")) flags.emplace_back("main.hlsl");
    const CompileResult alone = compile(flags, *this);
    EXPECT_EQ(alone.succeeded, succeeds) << alone.diagnostics;
    uint64_t before = 0;
    for (int i = 0; i < 3; ++i) {
      before = compiler_.savings().tokens;
      const CompileResult shared = compiler_.compile(flags, *this);
      EXPECT_TRUE(shared.object == alone.object);
      EXPECT_EQ(shared.diagnostics, alone.diagnostics);
      EXPECT_EQ(shared.dependencies, alone.dependencies);
      if (i == 0) first_shared_ = compiler_.savings().tokens - before;
    }
    return compiler_.savings().tokens - before;
  }

  std::map<std::string, std::string> files_;
  Compiler compiler_;
  uint64_t first_shared_ = 0;

 private:
  std::error_code read(const std::string& path, File& file) override {
    if (!files_.contains(path)) return std::make_error_code(std::errc::no_such_file_or_directory);
    file.bytes = files_[path];
    return {};
  }
};

TEST_F(Sharing, PermutationsAndOtherSourcesShareAHeader) {
  EXPECT_GT(check({}), 5000U);
  check({"-DOFFSET=3"});  // It shows where the permutations part.
  check({"-DOFFSET=2", "-DTYPE=int"});
  EXPECT_GT(first_shared_, 5000U);
  files_["other.hlsl"] = "// Longer.\n#include \"common.h\"\nfloat go() : SV_Target { return f9(1); }";
  check({"-E", "go", "other.hlsl"});
  EXPECT_GT(first_shared_, 5000U);
  // What an earlier source defined is gone.
  files_["other.hlsl"] = "#include \"common.h\"\nfloat main() : SV_Target { return later(1); }";
  check({"other.hlsl"}, false);
}

TEST_F(Sharing, StagesShareAHeaderUnlessItTellsThemApart) {
  const std::string source = "#include \"common.h\"\nfloat4 main() : SV_Position { return picture[0..xx]; }";
  files_["vertex.hlsl"] = source;
  check({});
  check({"-T", "vs_6_0", "vertex.hlsl"});
  EXPECT_EQ(first_shared_, 0U);

  std::string& header = files_["common.h"];
  header.erase(header.find(": register(ps, t3)"), std::string_view(": register(ps, t3)").size());
  check({});
  files_["main.hlsl"] += "\nfloat unused();";
  check({"-DOFFSET=2"});  // It shows where the header ends.
  check({"-T", "vs_6_0", "vertex.hlsl"});
  EXPECT_GT(first_shared_, 5000U);
  check({"-T", "vs_6_6", "vertex.hlsl"});
  EXPECT_EQ(first_shared_, 0U);
}

TEST_F(Sharing, EqualTokensMakeEachProfilesOwnObject) {
  files_["main.hlsl"] = "#include \"common.h\"\nfloat4 main() : SV_Position { return 1; }\nfloat half_of(float x);";
  for (const char* profile : {"vs_6_8", "lib_6_8", "lib_6_9", "lib_6_x", "vs_6_8"}) check({"-T", profile});
}

TEST_F(Sharing, WhatALaterSourceDoesToAHeaderIsUndone) {
  files_["common.h"].insert(0,
                            "struct Open; struct Table { static const int kSize; float get(); };\n"
                            "float scaled(float x, float by);\nnamespace space {}\n");
  for (const char* value : {"1", "2", "3"}) {
    files_["main.hlsl"] = format(
        "#include \"common.h\"\nstruct Open {{ float field{0}; }};\nconst int Table::kSize = {0};\n"
        "float Table::get() {{ return kSize; }}\nfloat scaled(float x, float by = {0}) {{ return x * by; }}\n"
        "namespace space {{ static float inner = {0}; }}\nusing namespace space;\n"
        "float f1(int x) {{ return {0}; }}\nfloat main() : SV_Target {{\n"
        "  Open open = {{inner}}; Table table; Box<uint{0}> box = (Box<uint{0}>)3;\n"
        "  return scaled(open.field{0}) + table.get() + f1(1) + box.twice().x;\n}}",
        value);
    EXPECT_GT(check({}), 5000U);
  }
  EXPECT_GT(first_shared_, 5000U);
}

TEST_F(Sharing, BuiltInNamesFollowEachCompilesOptions) {
  files_["main.hlsl"] = "#include \"common.h\"\nfloat main(float x : X) : SV_Target { return (half)x + (float16_t)x; }";
  check({"-T", "ps_6_2"}, false);
  check({"-T", "ps_6_2", "-enable-16bit-types"});
  check({"-T", "ps_6_2", "-Dfloat16_t=half"});
}

// The later copy points into the nodes of the earlier, which the bound on memory then evicts.
TEST_F(Sharing, APrefixOutlivesTheOneThatItWentOnFrom) {
  const auto source_with = [](std::string_view first_line, int table_size) {
    std::string source = format("{}\n#include \"common.h\"\nstatic const int table[] = {{", first_line);
    for (int i = 0; i < table_size; ++i) source += "1,";
    source += "};\n";
    for (int i = 0; i < 50; ++i) source += format("float g{0}(float x) {{ return f{0}(x); }}\n", i);
    return source + "float main(float x : X) : SV_Target { return g3(x); }";
  };
  check({});
  check({"-DOFFSET=2"});
  files_["longer.hlsl"] = source_with("", 3000);
  check({"longer.hlsl"});
  EXPECT_GT(first_shared_, 5000U);
  for (int other = 0; other < 5; ++other) {
    files_["other.hlsl"] = source_with(format("float h{}();", other), 90000);
    check({"other.hlsl"});
    EXPECT_GT(check({"longer.hlsl"}), 11000U);
  }
  check({});
  EXPECT_EQ(first_shared_, 0U);
}

TEST_F(Sharing, WhateverChangesAHeadersMeaningIsNoticed) {
  check({});
  check({"-DSCALE=3"});
  EXPECT_EQ(first_shared_, 0U);
  check({"-spirv"});
  check({"-Zi", "-Qembed_debug"});
  check({"-Wconversion"});
  check({"-HV", "2018"}, false);
  files_["common.h"].replace(files_["common.h"].find("+ 7;"), 4, "+ 8;");
  check({});
  EXPECT_EQ(first_shared_, 0U);
}

TEST_F(Sharing, KeptTokensMeetNewMacros) {
  files_["main.hlsl"] = "float main() : SV_Target { float x = 1\\\n2, y = 3; return x + y + abs(x - 20); }";
  check({});
  check({"-Dabs(a)=(a)"});
  check({"-Dy=z", "-Dabs=sqrt"});
  check({});
  files_["main.hlsl"] += " /* open";
  check({}, false);
  check({}, false);
}

TEST_F(Sharing, KeptTokensObeyWhatComesBeforeThem) {
  files_["common.h"] += "cbuffer Frame { EMPTY float2x3 turn; };\n";
  const std::string rest = "#include \"common.h\"\nfloat main() : SV_Target { return turn[1][0]; }";
  files_["main.hlsl"] = "#pragma pack_matrix(row_major)   \n" + rest;
  EXPECT_GT(check({"-DEMPTY="}), 5000U);
  files_["main.hlsl"] = "#pragma pack_matrix(column_major)\n" + rest;
  check({"-DEMPTY="});
  EXPECT_EQ(first_shared_, 0U);
}

TEST_F(Sharing, AHeaderThatWarnsIsShared) {
  EXPECT_GT(check({"-Wconversion"}), 5000U);
  const std::string source = files_["main.hlsl"];
  for (const char* word : {"one", "two"}) {  // The preprocessor's warnings and the checker's take turns.
    files_["main.hlsl"] = format("#warning {}\n{}#warning last\nstatic float cut = float2(1, 2);", word, source);
    EXPECT_GT(check({"-Wconversion"}), 5000U);
  }
  for (const char* action : {"ignored", "warning", "ignored"}) {  // Of one length, so the tokens are the same.
    files_["main.hlsl"] = format("#pragma dxc diagnostic {} \"-Wconversion\"\n{}", action, source);
    EXPECT_GT(check({"-Wconversion"}), 5000U);
  }
}

TEST_F(Sharing, WarningsWithinMacrosAreThoseOfASingleCompile) {
  const std::string source = files_["main.hlsl"];
  files_["main.hlsl"] = R"x(#define STRICT(code) \
    _Pragma("dxc diagnostic push") _Pragma("dxc diagnostic error \"-Wconversion\"") code _Pragma("dxc diagnostic pop")
STRICT(float cut(float2 x) { float y = x; return y; })
)x" + source;
  check({}, false);
  files_["main.hlsl"] = "#define SAME(x) x\n" + source + "static float cut = float2(1, 2);\n";
  for (int i = 0; i < 100; ++i) files_["main.hlsl"] += format("static float g{} = 1;\n", i);
  files_["main.hlsl"] += "SAME(\n#warning within\n)";
  check({"-Wconversion"});
  files_["main.hlsl"] = "#define SAME(x) x\n" + source + "SAME(\n#pragma pack_matrix(row_major)\n)";
  check({}, false);
  for (const char* line : {"#       warning hi   \n", "#pragma message(\"hi\")\n"}) {
    files_["main.hlsl"] = line + source;
    check({});
  }
}

TEST_F(Sharing, WarningsAreThoseOfASingleCompile) {
  files_["vertex.hlsl"] = "#include \"common.h\"\nfloat4 main() : SV_Position { return 0; }";
  check({"-T", "vs_6_0", "vertex.hlsl"});
  check({"-T", "vs_6_0", "-E", "old_style", "vertex.hlsl"});
  check({});
  const std::string source = files_["main.hlsl"];
  files_["main.hlsl"] = "#pragma dxc diagnostic warning \"-Wconversion\"\n" + source;
  check({});
  files_["main.hlsl"] = source + "\n#warning last\n";
  check({"-Wconversion"});
}

TEST_F(Sharing, TheSameProgramIsWrittenOnce) {
  // Two of the three compiles repeat the first.
  const auto first_is_spared = [&](std::vector<std::string_view> flags) {
    const uint64_t before = compiler_.savings().objects;
    check(std::move(flags));
    return compiler_.savings().objects - before == 3;
  };
  check({});
  EXPECT_TRUE(first_is_spared({"-DUNUSED"}));
  EXPECT_FALSE(first_is_spared({"-DOFFSET=5"}));
  EXPECT_TRUE(first_is_spared({"-DOFFSET=(2 + 3)"}));
  check({"-rootsig-define", "ROOT", R"x(-DROOT="DescriptorTable(SRV(t3))")x"});
  EXPECT_FALSE(first_is_spared({"-rootsig-define", "ROOT", R"x(-DROOT="DescriptorTable(SRV(t3), SRV(t4))")x"}));
}

}  // namespace
}  // namespace sheen::test
