// The public API, and the options that work on a finished container.
#include <gtest/gtest.h>

#include "sheen/compile.h"
#include "sheen/container.h"
#include "sheen/sheen.h"

namespace sheen::test {
namespace {

class Api : public testing::Test {
 protected:
  Api() {
    files.add("dir/main.hlsl", "#include \"../light.h\"\nfloat4 main() : SV_Target { return light * SCALE; }\n");
    files.add("./light.h", "float4 light;\n");
    files.add("notes", "odd");
  }

  // Keeps the files that it would write.
  CompileResult run(std::initializer_list<std::string_view> arguments) {
    CompileResult result = compile({arguments.begin(), arguments.size()}, files);
    for (const OutputFile& file : result.files) files.add(file.path, file.bytes);
    return result;
  }

  std::string contents(const std::string& path) {
    File file;
    EXPECT_FALSE(files.read(path, file)) << path;
    return file.bytes;
  }

  std::string codes(const std::string& path) {
    const std::string container = contents(path);
    const std::vector<ContainerPart> parts = container_parts(container).value();
    EXPECT_TRUE(has_true_digest(container));
    std::string text;
    for (const ContainerPart& part : parts) text.append(part.code) += ' ';
    return text.substr(text.find("PSV0") + 5);
  }

  MemoryFiles files;
};

TEST_F(Api, CompilesSourceFromMemory) {
  constexpr std::string_view kArguments[] = {"-Tps_6_0", "-DSCALE=2", "dir/other.hlsl"};
  const CompileResult result = compile_source(contents("dir/main.hlsl"), kArguments, files);
  EXPECT_EQ(result.object, run({"-Tps_6_0", "-DSCALE=2", "dir/main.hlsl"}).object);
  EXPECT_EQ(result.dependencies, (std::vector<std::string>{"dir/other.hlsl", "dir/../light.h"}));
  EXPECT_NE(compile_source("#include \"../ligth.h\"", kArguments, files).diagnostics.find("not found"),
            std::string::npos);
}

TEST_F(Api, CopiesPartsBeforeItStripsThem) {
  const CompileResult whole =
      run({"-Tps_6_0", "-DSCALE=2", "dir/main.hlsl", "-Zi", "-setprivate", "notes", "-Fo", "a"});
  EXPECT_EQ(codes("a"), "ILDB STAT ILDN HASH DXIL PRIV ");
  run({"-dumpbin", "a", "-Qstrip_debug", "-Qstrip_priv", "-Qstrip_reflect", "-Fo", "b", "-Fre", "re", "-Fsh", "sh",
       "-getprivate", "private"});
  EXPECT_EQ(codes("b"), "ILDN HASH DXIL ");
  EXPECT_EQ(contents("private"), "odd");
  EXPECT_EQ(contents("sh"), whole.hash);
  EXPECT_EQ(contents("re"), whole.reflection);
  EXPECT_TRUE(whole.reflection.starts_with("STAT"));
  EXPECT_EQ(run({"-dumpbin", "b", "-getprivate", "x"}).diagnostics,
            "error: the container has no private data to write to 'x'\n");
}

TEST_F(Api, KeepsNamesInTheProgramOnRequest) {
  for (const std::string_view option : {"-Qkeep_reflect_in_dxil", "-Qstrip_reflect_from_dxil"}) {
    run({"-Tps_6_0", "-DSCALE=2", "dir/main.hlsl", "-Qstrip_reflect", option, "-Fc", "listing"});
    EXPECT_EQ(contents("listing").find("!\"light\"") != std::string::npos, option.starts_with("-Qkeep"));
  }
}

TEST_F(Api, RecompilesWithoutTheFilesAndWritesOnlyWhatItIsTold) {
  const CompileResult first =
      run({"-Tps_6_0", "-DSCALE=2", "dir/main.hlsl", "-Zs", "-Fd", "a.pdb", "-Fo", "a", "-Fsh", "sh"});
  run({"-Tps_6_0", "-DSCALE=2", "dir/main.hlsl", "-Zi", "-Fo", "embedded"});
  files.add("light.h", "#error changed");
  for (const std::string_view input : {"a.pdb", "embedded"}) {
    const CompileResult again = run({"-recompile", input, "-Fo", "again"});
    EXPECT_EQ(again.hash, first.hash) << again.diagnostics;
    ASSERT_EQ(again.files.size(), 1U);
    EXPECT_EQ(again.files[0].path, "again");
  }
  EXPECT_TRUE(run({"-recompile", "a.pdb", "-Tps_6_5"}).succeeded);
  EXPECT_TRUE(run({"-recompile", "a"}).diagnostics.starts_with("error: 'a' records no source"));
}

TEST_F(Api, WritesAndReadsWideText) {
  using namespace std::string_literals;
  files.add("wide", "i\0n\0t\0"s);
  for (const std::string_view input : {"wide", "notes"}) {
    run({"-P", input, "-encoding", "utf16", "-Fi", "out"});
    EXPECT_TRUE(contents("out").starts_with("\xff\xfe#\0l\0"s));
    EXPECT_NE(contents("out").find(input == "wide" ? "\n\0i\0n\0t\0"s : "\n\0o\0d\0d\0"s), std::string::npos);
  }
}

TEST_F(Api, ServesC) {
  const SheenReadFile read_file = [](void* context, const char* path, SheenBytes* contents) {
    *static_cast<std::string*>(context) = path;
    *contents = {"float4 light;", 13};
    return true;
  };
  const std::string source = contents("dir/main.hlsl");
  const char* arguments[] = {"-Tps_6_0", "-spirv", "-DSCALE=2"};
  std::string asked;
  SheenResult* compiled = sheen_compile({source.data(), source.size()}, arguments, 3, read_file, &asked);
  SheenResult* reflected = sheen_reflect(sheen_output(compiled, SHEEN_OBJECT));
  SheenResult* refused = sheen_compile({source.data(), source.size()}, arguments, 2, read_file, &asked);
  EXPECT_EQ(asked, "../light.h");
  EXPECT_TRUE(sheen_succeeded(compiled));
  EXPECT_NE(std::string_view(sheen_output(reflected, SHEEN_TEXT).data).find("\"light\""), std::string_view::npos);
  EXPECT_FALSE(sheen_succeeded(refused));
  EXPECT_TRUE(std::string_view(sheen_output(refused, SHEEN_DIAGNOSTICS).data).starts_with("hlsl.hlsl:2:"));
  for (SheenResult* result : {compiled, reflected, refused}) sheen_free(result);
}

}  // namespace
}  // namespace sheen::test
