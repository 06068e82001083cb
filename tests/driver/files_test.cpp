// Files as people save them, and outputs that are whole or absent.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>

#include "base/format.h"
#include "driver/output_text.h"
#include "sheen/compile.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::test {
namespace {

using namespace std::string_literals;
using Names = std::vector<std::string>;

class Files : public testing::Test, protected ScratchFolder {
 protected:
  static CompileResult run(std::initializer_list<std::string_view> arguments) {
    DiskFiles disk;
    return compile({arguments.begin(), arguments.size()}, disk);
  }

  // The preprocessed text without its first `#line`, or else the diagnostics.
  std::string preprocess(std::string_view bytes) const {
    const CompileResult result = run({"-P", write("main.hlsl", bytes)});
    if (!result.succeeded) return result.diagnostics;
    return result.files[0].bytes.substr(result.files[0].bytes.find('\n') + 1);
  }

  // Runs the program itself in the folder, and gives its exit status.
  int shell(std::string_view arguments, std::string_view before = "") const {
    const int status = std::system(
        format("exec 2>/dev/null; {} cd '{}' && '{}' {}", before, path(""), SHEEN_PROGRAM, arguments).c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  static std::string write_outputs(std::vector<OutputFile> files, Names dependencies = {}) {
    return write_files({.dependencies = std::move(dependencies), .files = std::move(files)});
  }
};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string repeat(std::string_view text, size_t count) {
  std::string result;
  while (count-- != 0) result += text;
  return result;
}

TEST_F(Files, LineEndingsMakeNoDifference) {
  for (const std::string_view end : {"\n", "\r\n", "\r"}) {
    EXPECT_EQ(preprocess(format("#define A 1 \\{0} + 2{0}// \\{0}no{0}A __LINE__{0}", end)), "1 + 2 5\n");
  }
}

TEST_F(Files, TheLastLineNeedsNoEnd) {
  for (const std::string_view last : {"#if 0\n#endif", "#define A 1", "// comment", "/* comment */", "\x1a"}) {
    EXPECT_EQ(preprocess(format("a\n{}", last)), "a\n");
  }
  EXPECT_EQ(preprocess("a\0"s), "a\n");
}

TEST_F(Files, ByteOrderMarksAreObeyed) {
  const std::string expected = "a\xc3\xa9\n";
  EXPECT_EQ(preprocess("\xef\xbb\xbf\x61\xc3\xa9"), expected);
  EXPECT_EQ(preprocess("\xff\xfe\x61\0\xe9\0"s), expected);
  EXPECT_EQ(preprocess("\xfe\xff\0\x61\0\xe9"s), expected);
  EXPECT_EQ(preprocess("\xff\xfe\0\0\x61\0\0\0\xe9\0\0\0"s), expected);
}

TEST_F(Files, BrokenUtf16IsNamed) {
  EXPECT_PRED2(contains, preprocess("\xff\xfe\x00\xd8"s), "byte-order mark");
  EXPECT_PRED2(contains, preprocess("a\0b\0"s), "UTF-16 needs a byte-order mark");
  EXPECT_PRED2(contains, preprocess("/\0/\0 \0a\0"s), "UTF-16 needs a byte-order mark");
}

TEST_F(Files, CommentsMayHoldLatin1) { EXPECT_EQ(preprocess("a // caf\xe9\nb /* \xa9\xff */"), "a\nb\n"); }

TEST_F(Files, PastedSpacesAreSpaces) { EXPECT_EQ(preprocess("a\xc2\xa0\x62\xef\xbb\xbf\x63"), "a b c\n"); }

TEST_F(Files, PathsMayHoldSpacesAndAccents) {
  write("mes ombr\xc3\xa9s/l\xc3\xa0 bas.hlsli", "#define A found");
  EXPECT_EQ(preprocess("#include \"mes ombr\xc3\xa9s\\l\xc3\xa0 bas.hlsli\"\nA"), "found\n");
}

TEST_F(Files, PragmaOnceSeesThroughLinks) {
  const std::string header = write("real.hlsli", "#pragma once\n#ifdef A\n#error twice\n#endif\n#define A once");
  std::filesystem::create_symlink(header, path("soft.hlsli"));
  std::filesystem::create_hard_link(header, path("hard.hlsli"));
  EXPECT_EQ(preprocess("#include \"real.hlsli\"\n#include \"soft.hlsli\"\n#include \"hard.hlsli\"\nA"), "once\n");
}

TEST_F(Files, NamesOfEveryLengthAreToldApart) {
  std::string source;
  std::string uses;
  std::string expected;
  for (size_t i = 0; i < 3000; ++i) {
    const std::string name = repeat("n", i % 50 + 1) + std::to_string(i / 50);
    source += format("#define {} {}\n", name, i);
    uses += name + ";";
    expected += format("{};", i);
  }
  EXPECT_EQ(preprocess(source + uses), expected + "\n");
}

TEST_F(Files, AResponseFileMayNotNameItself) {
  const std::string loop = "@" + path("loop.rsp");
  write("loop.rsp", loop);
  EXPECT_PRED2(contains, run({loop}).diagnostics, "names itself");
}

TEST_F(Files, ResponseFilesMayComeFromWindows) {
  const std::string response = write("options.rsp", "\xff\xfe-\0P\0\r\0\n\0-\0D\0A\0=\0z\0\r\0\n\0"s);
  const CompileResult result = run({"@" + response, write("main.hlsl", "A")});
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  EXPECT_TRUE(result.files[0].bytes.ends_with("\nz\n"));
  EXPECT_EQ(result.dependencies, (Names{path("main.hlsl"), response}));
}

TEST_F(Files, AnAbsolutePathIsNotAnOption) {
  struct OneFile final : FileSource {
    std::error_code read(const std::string& path, File& /*file*/) override {
      return path == "/Images/a.hlsl" ? std::error_code{} : std::make_error_code(std::errc::no_such_file_or_directory);
    }
  } source;
  const std::string_view existing[] = {"/P", "/I/usr/include", "/Fi/tmp/a.i", "/Images/a.hlsl"};
  const CompileResult result = compile(existing, source);
  ASSERT_TRUE(result.succeeded) << result.diagnostics;
  EXPECT_EQ(result.files[0].path, "/tmp/a.i");
  const std::string_view missing[] = {"/P", "/Data/a.hlsl"};
  EXPECT_EQ(compile(missing, source).diagnostics, "error: '/Data/a.hlsl' file not found\n");
}

TEST_F(Files, OneBadOutputLeavesTheOthersAlone) {
  write("a.dxil", "old");
  EXPECT_PRED2(contains, write_outputs({{path("a.dxil"), "new"}, {path("missing/a.h"), "new"}}), "cannot write");
  EXPECT_PRED2(contains, write_outputs({{path("a.dxil"), "new"}, {path(""), "new"}}), "directory");
  EXPECT_PRED2(contains, write_outputs({{path("a.dxil"), "new"}, {"/dev/full", "new"}}), "No space");
  EXPECT_PRED2(contains, write_outputs({{path("a.dxil"), "new"}, {path("a.dxil"), "new"}}), "two outputs");
  EXPECT_PRED2(contains, write_outputs({{path("a.dxil"), "new"}, {path("./a.dxil"), "new"}}), "two outputs");
  EXPECT_EQ(read("a.dxil"), "old");
  EXPECT_EQ(names(), Names{"a.dxil"});
}

TEST_F(Files, AnOutputNeverReplacesASource) {
  const Names sources{write("main.hlsl", "main"), write("shared.h", "shared")};
  EXPECT_PRED2(contains, write_outputs({{path("./main.hlsl"), ""}}, sources), "source files");
  EXPECT_PRED2(contains, write_outputs({{path("shared.h"), ""}}, sources), "source files");
  EXPECT_EQ(read("main.hlsl") + read("shared.h"), "mainshared");
}

TEST_F(Files, AForgottenLogNameLosesNoSource) {
  write("a.hlsl", "source");
  EXPECT_EQ(shell("-T cs_6_0 -Fe a.hlsl"), 1);
  EXPECT_EQ(read("a.hlsl"), "source");
}

TEST_F(Files, LinksAndDevicesAreWrittenThrough) {
  std::filesystem::create_symlink(write("real", "old"), path("link"));
  EXPECT_EQ(write_outputs({{path("link"), "new"}, {"/dev/null", "gone"}}), "");
  EXPECT_EQ(read("real"), "new");
  EXPECT_TRUE(std::filesystem::is_symlink(path("link")));
  EXPECT_TRUE(std::filesystem::is_character_file("/dev/null"));
}

TEST_F(Files, TheProgramWritesOnlyOnSuccess) {
  write("a.hlsl", "#ifdef BAD\n#error\n#endif\n[numthreads(1, 1, 1)] void main() {}");
  write("a.dxil", "old");
  EXPECT_EQ(shell("-T cs_6_0 a.hlsl -Fo a.dxil -MD -DBAD"), 1);
  EXPECT_EQ(read("a.dxil"), "old");
  EXPECT_EQ(names(), (Names{"a.dxil", "a.hlsl"}));

  EXPECT_EQ(shell("-T cs_6_0 a.hlsl -Fo a.dxil -MD"), 0);
  EXPECT_TRUE(read("a.dxil").starts_with("DXBC"));
  EXPECT_EQ(read("a.d"), "a.dxil: \\\n  a.hlsl\n");
}

TEST_F(Files, AWriteThatIsCutShortLeavesNoOutput) {
  write("a.hlsl", "[numthreads(1, 1, 1)] void main() {}");
  write("a.cfg", "a.hlsl -T cs");
  write("a.dxil", "old");
  std::filesystem::create_symlink("absent", path("link"));
  // Past 512 bytes, a write either kills the program or fails.
  for (const std::string_view limit : {"ulimit -c 0; ulimit -f 1;", "trap '' XFSZ; ulimit -f 1;"}) {
    EXPECT_NE(shell("-T cs_6_0 a.hlsl -Fo a.dxil", limit), 0);
    EXPECT_NE(shell("-T cs_6_0 a.hlsl -Fo link", limit), 0);
    EXPECT_NE(shell("build a.cfg -o . --no-cache", limit), 0);
    EXPECT_EQ(read("a.dxil"), "old");
    EXPECT_FALSE(std::filesystem::exists(path("absent")));
  }
  EXPECT_EQ(shell("-T cs_6_0 a.hlsl -Fo link"), 0);
  EXPECT_TRUE(read("absent").starts_with("DXBC"));
  EXPECT_EQ(shell("build a.cfg -o . --no-cache"), 0);
  EXPECT_TRUE(read("a.dxil").starts_with("DXBC"));
}

TEST_F(Files, ADepfileEscapesEachName) {
  const Names odd{"a b#$.h", R"(b\ c.h)", "c:d.h", "C:/d.h", "line\nbreak.h", R"(last\)", "(x86)/a;b|c(d)"};
  EXPECT_EQ(driver::depfile_text(Names{"o ut"}, odd), R"(o\ ut: \
  a\ b\#$$.h \
  b\\\ c.h \
  c\:d.h \
  C:/d.h \
  line?break.h \
  last? \
  (x86)/a?b?c(d?
)");
}

TEST_F(Files, NoNameEscapesTheListingInAHeader) {
  const std::string header =
      driver::header_text("g", "\1", "; a/*b?\?/\n #endif\n; R\"(\r%:x\n; c\\\n!0 = !{!\"COLOR\"}");
  EXPECT_TRUE(header.starts_with(R"(#if 0
; a/\2Ab?\3F/
 \23endif
; R\22(\0D%:x
; c\5C
!0 = !{!"COLOR"}
#endif
)")) << header;
}

TEST_F(Files, TheProgramReadsAndWritesStreams) {
  write("a.hlsl", "#define A 1\nA");
  write("log", "before\n");
  EXPECT_EQ(shell("-P -Fi /dev/stdout /dev/stdin <a.hlsl >>log"), 0);
  EXPECT_EQ(read("log"), "before\n#line 2 \"/dev/stdin\"\n1\n");
}

}  // namespace
}  // namespace sheen::test
