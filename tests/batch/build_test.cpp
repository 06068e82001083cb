// `sheen build` itself, run in a folder: its outputs, its reports, its cache and its watch.
#include <gtest/gtest.h>
#include <rapidjson/document.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/format.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::test {
namespace {

namespace fs = std::filesystem;
using Tree = std::map<std::string, std::string>;

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Build : public testing::Test, protected ScratchFolder {
 protected:
  Build() {
    fs::create_directories(path("src/include"));
    write("src/include/value.h", "#define VALUE 7\n");
    write("src/a.hlsl", "#include \"value.h\"\nfloat main() : SV_Target { return VALUE + A; }\n");
    write("src/shaders.cfg", "a.hlsl -T ps -I include -D A={0,1} -D UNUSED={0,1}\n");
  }

  // In the folder, where `$sheen` is the program and `await FILE TEXT COUNT` waits for so many lines.
  int shell(std::string_view script) const {
    const int status = std::system(format("cd '{}' || exit; sheen='{}'; export XDG_CACHE_HOME=\"$PWD/home\"\n"
                                          "await() {{ for i in $(seq 3000); do [ \"$(grep -c \"$2\" $1)\" -ge $3 ] && "
                                          "return; sleep .02; done; false; }}\n"
                                          ": >log; ({}) >>log 2>&1",
                                          path(""), SHEEN_PROGRAM, script)
                                       .c_str());
    return WEXITSTATUS(status);
  }

  // Gives the counts that end the summary.
  std::string build(std::string_view flags = "") const {
    shell(format("$sheen build src/shaders.cfg -o out {}", flags));
    const std::string log = read("log");
    const size_t start = log.rfind(" s: ");
    return start == log.npos ? log : log.substr(start + 4, log.size() - start - 5);
  }

  Tree tree(std::string_view name) const {
    Tree files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path(name))) {
      if (entry.is_regular_file()) files[entry.path().lexically_relative(path(name))] = read(entry.path().string());
    }
    return files;
  }

  void expect_right_outputs() const {
    ASSERT_EQ(shell("rm -rf fresh; $sheen build src/shaders.cfg -o fresh --no-cache"), 0) << read("log");
    const Tree built = tree("out");
    for (const auto& [name, bytes] : tree("fresh"))
      EXPECT_TRUE(built.contains(name) && built.at(name) == bytes) << name;
  }

  void write_many_permutations() const {
    write("src/shaders.cfg", "a.hlsl -T ps -I include -D A={0,1,2,3,4,5,6,7,8,9}{0,1,2,3,4,5,6,7,8,9}.0\n");
  }

  static constexpr std::string_view kAllCompiled = "4 compiled, 0 from the cache, 0 failed";
  static constexpr std::string_view kAllCached = "0 compiled, 4 from the cache, 0 failed";
};

TEST_F(Build, EachOutputIsThatOfASingleCompile) {
  ASSERT_EQ(build("-p dxil,spirv --binary --header"), "8 compiled, 0 from the cache, 0 failed");
  rapidjson::Document manifest;
  manifest.Parse(read("out/manifest.json").c_str());
  ASSERT_EQ(manifest["permutations"].Size(), 8U);
  for (const rapidjson::Value& permutation : manifest["permutations"].GetArray()) {
    std::string command = "cd src; $sheen";
    for (const rapidjson::Value& word : permutation["arguments"].GetArray()) command += format(" {}", word.GetString());
    ASSERT_EQ(shell(command), 0) << read("log");
    ASSERT_EQ(permutation["files"].Size(), 2U);
    for (const rapidjson::Value& file : permutation["files"].GetArray())
      EXPECT_TRUE(read(format("out/{}", file.GetString())) == read(format("src/{}", file.GetString()))) << command;
  }
}

TEST_F(Build, NeitherDirectoryNorThreadsShow) {
  write("src/shaders.cfg", "a.hlsl -T ps -D A={0,1} -D UNUSED={0,1,2} -Zi -Fd pdb/\n");
  ASSERT_EQ(shell("$sheen build src/shaders.cfg -o one -j1 -I src/include --no-cache && cp -r src moved && cd moved &&"
                  "$sheen build shaders.cfg -o ../many -j4 -I include"),
            0)
      << read("log");
  EXPECT_TRUE(tree("one") == tree("many"));
}

TEST_F(Build, GatheredBatchesAreOneBuild) {
  ASSERT_EQ(shell("for k in 1 2 3; do $sheen build src/shaders.cfg -o b$k --batch $k/3; done;"
                  "$sheen build -o out --gather b2 --gather b1 --gather b3"),
            0)
      << read("log");
  expect_right_outputs();
  for (const char* last : {"", "--gather b2"}) {
    EXPECT_EQ(shell(format("$sheen build -o part --gather b1 --gather b2 {}", last)), 1);
    EXPECT_EQ(read("log"), "error: none of these is batch 3/3; gather every batch, once\n");
  }
  EXPECT_EQ(shell("$sheen build -o part --gather b1 --gather b2 --gather b3 --gather b1"), 1);
  EXPECT_EQ(read("log"), "error: 4 are named, but the build has 3 batches; gather every batch, once\n");
  EXPECT_EQ(shell("$sheen build src/shaders.cfg -o b3 --batch 3/3 -E none; "
                  "$sheen build -o out --gather b1 --gather b2 --gather b3"),
            1);
  EXPECT_NE(read("log").find("some permutations failed in their batches"), std::string::npos) << read("log");
}

TEST_F(Build, ConfigsAndTargetsShareAManifest) {
  write("src/more.cfg", "a.hlsl -T ps -I include -D A=2\n");
  ASSERT_EQ(shell("for flags in 'shaders.cfg -p spirv' more.cfg shaders.cfg shaders.cfg; do "
                  "$sheen build src/$flags -o out || exit; done"),
            0);
  EXPECT_EQ(occurrences(read("out/manifest.json"), R"("config":"shaders.cfg")"), 8U);
  EXPECT_EQ(occurrences(read("out/manifest.json"), R"("config":"more.cfg")"), 1U);
}

TEST_F(Build, AnotherProgramsManifestIsKept) {
  fs::create_directories(path("out"));
  write("out/manifest.json", R"({"name": "my app"})");
  EXPECT_EQ(build(), "error: 'out/manifest.json' is not the manifest of a build, and is left as it is\n");
  EXPECT_EQ(read("out/manifest.json"), R"({"name": "my app"})");
}

TEST_F(Build, AnOutputDirectoryThatIsAFileIsRefusedOnce) {
  write("out", "kept");
  const std::string log = build();
  EXPECT_EQ(occurrences(log, "error"), 1U) << log;
  EXPECT_EQ(occurrences(log, "cannot make the directory 'out/': Not a directory"), 1U) << log;
  EXPECT_EQ(read("out"), "kept");
}

TEST_F(Build, AnIncludeDirectoryThatCouldBeTwoIsRefused) {
  fs::create_directories(path("include"));
  EXPECT_TRUE(build("-I include").starts_with("error: -I include could be ")) << read("log");
}

TEST_F(Build, ProgramsThatRepeatLateAreStillShared) {
  write("src/a.hlsl", "float main() : SV_Target { float unused = B; return A; }\n");
  write("src/shaders.cfg", "a.hlsl -T ps -D B={0,1,2} -D A={0,1,2,3,4,5,6,7,8,9}\n");
  ASSERT_EQ(build("-j1 --no-cache"), "30 compiled, 0 from the cache, 0 failed");
  EXPECT_NE(read("log").find("Shared: "), std::string::npos) << read("log");
}

TEST_F(Build, ACommonErrorIsPrintedOnceAndTheRestAreBuilt) {
  write("src/include/value.h", "#if A\nstatic int x = missing;\n#endif\n#define VALUE 7\n");
  write("src/b.hlsl", "\n#include \"a.hlsl\"");
  write("src/shaders.cfg", "{a,b}.hlsl -T ps -I include -D A={0,1}\n");
  EXPECT_EQ(shell("$sheen build src/shaders.cfg -o out"), 1);
  const std::string log = read("log");
  EXPECT_EQ(occurrences(log, "error:"), 1U) << log;
  EXPECT_EQ(occurrences(log,
                        "src/shaders.cfg:1: note: in a.hlsl -T ps_6_5 -D A=1\n"
                        "src/shaders.cfg:1: note: in b.hlsl -T ps_6_5 -D A=1\n"),
            1U)
      << log;
  EXPECT_EQ(tree("out").size(), 3U);
  EXPECT_EQ(occurrences(read("out/manifest.json"), R"("succeeded":false,"files":[])"), 2U);
}

TEST_F(Build, AnErrorIsCommonByAnyPathToItsHeader) {
  write("src/include/value.h", "static int x = missing;\n");
  write("src/include/c.hlsl", "#include \"../include/value.h\"");
  write("src/shaders.cfg", "{a,include/c}.hlsl -T ps -I include -D A=1 -D VALUE=1\n");
  for (const char* flags : {"", "-fcolor-diagnostics"}) {
    build(flags);
    EXPECT_EQ(occurrences(read("log"), "'missing'"), 1U) << read("log");
    EXPECT_EQ(occurrences(read("log"), "shaders.cfg:1: note: in "), 2U) << read("log");
  }
}

TEST_F(Build, TheSummaryNamesTheSlowestAndTheIdentical) {
  build();
  const std::string log = read("log");
  EXPECT_EQ(occurrences(log, " ms  a.hlsl -T ps_6_5 -D A="), 4U) << log;
  EXPECT_EQ(occurrences(
                log, "2 x   a.hlsl -T ps_6_5 -D A=1 -D UNUSED=0\n              a.hlsl -T ps_6_5 -D A=1 -D UNUSED=1\n"),
            1U)
      << log;
}

TEST_F(Build, RebuildsGoByContents) {
  EXPECT_EQ(build(), kAllCompiled);
  const fs::file_time_type written = fs::last_write_time(path("out/" + tree("out").begin()->first));
  write("src/include/value.h", "#define VALUE 7\n");
  EXPECT_EQ(build(), kAllCached);
  EXPECT_EQ(fs::last_write_time(path("out/" + tree("out").begin()->first)), written);

  const fs::file_time_type old = fs::last_write_time(path("src/include/value.h"));
  fs::last_write_time(write("src/include/value.h", "#define VALUE 8\n"), old);
  EXPECT_EQ(build(), kAllCompiled);
  EXPECT_EQ(build("-Od"), kAllCompiled);
  write("out/" + tree("out").begin()->first, "damaged");
  EXPECT_EQ(build(), kAllCached);
  expect_right_outputs();
}

TEST_F(Build, ANewHeaderShadowsAnOldOne) {
  build();
  write("src/value.h", "#define VALUE 9\n");
  EXPECT_EQ(build(), kAllCompiled);
  expect_right_outputs();
}

TEST_F(Build, ACopyIsNotALink) {
  write("src/once.h", "#pragma once\n+ 1\n");
  fs::create_symlink("once.h", path("src/twice.h"));
  write("src/a.hlsl", "float main() : SV_Target { return 0\n#include \"once.h\"\n#include \"twice.h\"\n; }");
  build();
  fs::remove(path("src/twice.h"));
  fs::copy_file(path("src/once.h"), path("src/twice.h"));
  EXPECT_EQ(build(), kAllCompiled);
}

TEST_F(Build, WarningsComeBackFromTheCache) {
  write("src/include/value.h", "#warning careful\n#define VALUE 7\n");
  build();
  EXPECT_EQ(build(), kAllCached);
  EXPECT_EQ(occurrences(read("log"), "warning: careful"), 1U);
}

TEST_F(Build, AnotherCompilerHasOtherKeys) {
  build();
  shell("cp $sheen other; echo >>other; ./other build src/shaders.cfg -o out");
  EXPECT_EQ(occurrences(read("log"), kAllCompiled), 1U) << read("log");
}

TEST_F(Build, NoCacheNeitherWritesNorReads) {
  build("--no-cache");
  EXPECT_FALSE(fs::exists(path("home")));
  build();
  EXPECT_EQ(build("--no-cache"), kAllCompiled);
}

TEST_F(Build, DamagedEntriesAreMisses) {
  build();
  const Tree entries = tree("home");
  ASSERT_EQ(entries.size(), 4U);
  const std::string first = entries.begin()->second;
  std::string flipped = std::next(entries.begin())->second;
  flipped[flipped.size() - 9] ^= 1;
  const std::string damage[] = {first.substr(0, first.size() / 2), flipped, "", first};  // The last is another's.
  const std::string* next = damage;
  for (const auto& [name, bytes] : entries) write("home/" + name, *next++);
  fs::remove_all(path("out"));
  EXPECT_EQ(build(), kAllCompiled);
  expect_right_outputs();
  EXPECT_EQ(build(), kAllCached);
}

TEST_F(Build, TheCacheStaysWithinItsSizeAndRemovesOnlyItsOwn) {
  fs::create_directories(path("cache/0"));
  write("cache/0/notes.txt", "mine");
  write_many_permutations();
  build("--cache-dir cache --cache-size 1 --header");
  size_t in_headers = 0;
  for (const auto& [name, bytes] : tree("out")) in_headers += bytes.size();
  ASSERT_GT(in_headers, 1U << 20);
  size_t in_cache = 0;
  for (const auto& [name, bytes] : tree("cache")) in_cache += bytes.size();
  EXPECT_LE(in_cache, 1U << 20);
  EXPECT_GT(in_cache, 1U << 18);
  EXPECT_EQ(read("cache/0/notes.txt"), "mine");
}

TEST_F(Build, BuildsRunAtOnce) {
  write_many_permutations();
  ASSERT_EQ(shell("for i in 1 2 3; do ($sheen build src/shaders.cfg -o out || touch failed) & done; wait; ! ls failed"),
            0)
      << read("log");
  expect_right_outputs();
  EXPECT_EQ(build(), "0 compiled, 100 from the cache, 0 failed");
}

TEST_F(Build, AKilledBuildLeavesNothingWrong) {
  write_many_permutations();
  shell(
      "$sheen build src/shaders.cfg -o out & until ls out/*.dxil || ! kill -0 $!; do :; done >/dev/null 2>&1; kill -9 "
      "$!; wait");
  const Tree left = tree("out");
  build();
  expect_right_outputs();
  for (const auto& [name, bytes] : left) EXPECT_TRUE(name.ends_with(".tmp") || bytes == read("fresh/" + name)) << name;
}

// A limit on the size of files makes writes stop halfway, as a full disk does.
TEST_F(Build, AFullDiskLeavesTheOldOutputs) {
  build();
  Tree before = tree("out");
  write("src/include/value.h", "#define VALUE 8\n");
  shell("(trap '' XFSZ; ulimit -f 1; $sheen build src/shaders.cfg -o out 2>&1; echo status $?) | cat");
  const std::string log = read("log");
  EXPECT_EQ(occurrences(log, "warning: cannot add to the cache"), 1U) << log;
  EXPECT_EQ(occurrences(log, "error: cannot write 'out/a_"), 4U) << log;
  EXPECT_TRUE(log.ends_with("status 1\n"));
  EXPECT_TRUE(tree("out") == before);
  EXPECT_EQ(build(), kAllCompiled);
  expect_right_outputs();
}

TEST_F(Build, WatchFollowsHeadersAndTheConfig) {
  EXPECT_EQ(shell("$sheen build src/shaders.cfg -o out --watch & put() { echo \"$2\" >new && mv new src/$1; }\n"
                  "await log Watching 1 && put include/value.h '#error broken' &&"
                  "await log Watching 2 && put value.h '#define VALUE 3' &&"
                  "await log Watching 3 && put shaders.cfg 'a.hlsl -T ps -D A={' &&"
                  "await log Watching 4 && put shaders.cfg 'a.hlsl -T ps -D A=5' &&"
                  "await log Watching 5; status=$?; kill $!; exit $status"),
            0);
  const std::string log = read("log");
  EXPECT_EQ(occurrences(log, kAllCompiled), 2U) << log;
  EXPECT_EQ(occurrences(log, "4 failed"), 1U) << log;
  EXPECT_EQ(occurrences(log, "src/shaders.cfg:1: error: a set has no '}'"), 1U) << log;
  expect_right_outputs();
}

}  // namespace
}  // namespace sheen::test
