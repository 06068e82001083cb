// From a config's text to jobs.
#include "batch/plan.h"

#include <gtest/gtest.h>

#include <set>

#include "batch/config.h"

namespace sheen::test {
namespace {

using Lines = std::vector<std::string>;

std::vector<batch::Job> plan(std::string_view config, std::vector<std::string_view> flags = {}) {
  flags.insert(flags.begin(), {"shaders.cfg", "-o", "out"});
  return batch::plan_jobs(config, batch::parse_settings(flags));
}

// Each job's arguments but its outputs, or else the error.
Lines commands(std::string_view config, const std::vector<std::string_view>& flags = {}) {
  Lines lines;
  try {
    for (const batch::Job& job : plan(config, flags)) {
      std::string line;
      for (const std::string_view word : job.arguments()) line.append(word) += ' ';
      lines.push_back(line.substr(0, line.find(" -Fo")));
    }
  } catch (const batch::BuildError& error) {
    lines.push_back(format("{}: {}", error.line, error.message));
  }
  return lines;
}

TEST(Plan, SetsMultiplyOut) {
  EXPECT_EQ(commands("a.hlsl -T ps -D A={0,1} {,-Zpr}"),
            (Lines{"-T ps_6_5 -D A=0 a.hlsl", "-T ps_6_5 -D A=0 -Zpr a.hlsl", "-T ps_6_5 -D A=1 a.hlsl",
                   "-T ps_6_5 -D A=1 -Zpr a.hlsl"}));
}

TEST(Plan, ALabelTellsALinesPermutationsApart) {
  Lines labels;
  for (const batch::Job& job : plan("a.hlsl -T ps -WX -D N=1 -O{0,3} {,-HV 2018}\nb.hlsl -T vs -Zpr", {"-Gis"}))
    labels.push_back(job.label());
  EXPECT_EQ(labels, (Lines{"a.hlsl -T ps_6_5 -D N=1 -O0", "a.hlsl -T ps_6_5 -D N=1 -O0 -HV 2018",
                           "a.hlsl -T ps_6_5 -D N=1 -O3", "a.hlsl -T ps_6_5 -D N=1 -O3 -HV 2018", "b.hlsl -T vs_6_5"}));
}

TEST(Plan, TakesShaderMakesOptionsAndDxcs) {
  EXPECT_EQ(commands("a.hlsl --profile=cs -m 6_2 --entryPoint go -O 1 -DA -D \"B=1 + 2\" -HV 2018"),
            Lines{"-T cs_6_2 -E go -O1 -D A -D B=1 + 2 -HV 2018 a.hlsl"});
  EXPECT_EQ(commands("a.hlsl\nb.hlsl -T vs_6_0", {"-T", "ps", "-m", "6_6", "-WX"}),
            (Lines{"-T ps_6_6 -WX a.hlsl", "-T vs_6_0 -WX b.hlsl"}));
}

TEST(Plan, EachTargetGetsItsOwnFlags) {
  EXPECT_EQ(commands("a.hlsl -T ps --compilerOptionsDXIL \"-Qstrip_reflect -Vd\"\nb.hlsl -T ps -spirv",
                     {"-p", "dxil,spirv", "-fvk-t-shift", "10", "0"}),
            (Lines{"-T ps_6_5 -Qstrip_reflect -Vd a.hlsl", "-T ps_6_5 -spirv -fvk-t-shift 10 0 a.hlsl",
                   "-T ps_6_5 -spirv -fvk-t-shift 10 0 b.hlsl"}));
  EXPECT_EQ(commands("a.hlsl -T ps -Qstrip_reflect -Zi -Fdpdb/ -fvk-b-shift1 all", {"-p", "dxil,spirv"}),
            (Lines{"-T ps_6_5 -Qstrip_reflect -Zi -Fdpdb/ a.hlsl", "-T ps_6_5 -spirv -Zi -fvk-b-shift1 all a.hlsl"}));
  EXPECT_EQ(commands("a.hlsl -T ps", {"-spirv"}), Lines{"-T ps_6_5 -spirv a.hlsl"});
}

TEST(Plan, ConditionalsTestTheCommandLine) {
  const std::string_view config = "#ifdef A\n#if 0\nx -T ps\n#else\na -T ps\n#endif\n#else\nb -T ps\n#endif";
  EXPECT_EQ(commands(config, {"-DA=1"}), Lines{"-T ps_6_5 -D A=1 a"});
  EXPECT_EQ(commands(config), Lines{"-T ps_6_5 b"});
}

TEST(Plan, ReadsConfigsAsPeopleTypeThem) {
  const Lines clean = commands("sub/a.hlsl -T ps -D A={0,1}");
  ASSERT_EQ(clean.size(), 2U);
  for (const std::string_view config :
       {"// title\r\n\r\n\tsub\\a.hlsl\t-T  ps -D A={0, 1} \r\n\x1a", "# title\r\"sub/a.hlsl\" /T ps -DA={0,1} // {why",
        "sub/a.hlsl\xc2\xa0-T ps -D A={0,1,1}"}) {
    EXPECT_EQ(commands(config), clean) << config;
  }
}

TEST(Plan, FaultsNameTheirLines) {
  const std::pair<std::string_view, std::string_view> kCases[] = {
      {"\na -T ps -D A={0,1", "2: a set has no '}'"},
      {"a -T ps -D A=0}", "1: this '}' closes no set"},
      {"a -T ps -D \"A", "1: a quote is never closed"},
      {"a -E main", "1: 'a' has no profile; name one with -T, as in -T ps"},
      {"a -T ps -X \"-X -Zi\"", "1: -X takes the compiler's options, and not another -X"},
      {"a -T", "1: expected a value after -T"},
      {"-T ps a", "1: a line starts with its source file"},
      {"a b -T ps", "1: expected an option, not 'b'; a value with spaces needs \"quotes\""},
      {"a -T ps -Fo x", "1: -Fo is for a single compile; a build names its own outputs"},
      {"a -T ps -Fcx.txt", "1: -Fc is for a single compile; a build names its own outputs"},
      {"a -T ps --emit-ir", "1: --emit-ir is for a single compile; a build names its own outputs"},
      {"a -T ps -Zi -Fdx.pdb", "1: in a build, -Fd takes a directory, as in -Fd pdb/"},
      {"a -T ps --target spirv", "1: in a build, -p or -spirv chooses the target"},
      {"a -T ps @more", "1: a response file such as '@more' belongs on the command line"},
      {"a -T ps --tRegShift 0", "1: unknown option '--tRegShift'; a build takes dxc's, not all of ShaderMake's"},
      {"a -T ps -o ../b", "1: the output '../b/a' would be outside the output directory"},
      {"#ifdef A\n", "1: this conditional has no #endif"},
      {"#endif", "1: #endif without #if"},
      {"#include \"b\"", "1: unknown directive '#include'; a comment starts with //"},
  };
  for (const auto& [config, message] : kCases) EXPECT_EQ(commands(config), Lines{std::string(message)});
}

TEST(Plan, TooManyPermutationsAreRefusedBeforeAnyIsMade) {
  std::string config = "a -T ps";
  for (int i = 0; i < 64; ++i) config += " -D A={0,1}";
  EXPECT_EQ(commands(config),
            Lines{"1: this line brings the build to 1.84467440737e+19 permutations; the limit is 250000"});
}

TEST(Plan, NamesFollowShaderMake) {
  const std::vector<batch::Job> jobs =
      plan("../sub/a.hlsl -T ps\nsub/a.hlsl -T ps -E go -o other -s _x\nb -T ps -D A -D B=1\nc/b -T ps -D B=1 -D A");
  EXPECT_EQ(jobs[0].name, "sub/a");
  EXPECT_EQ(jobs[1].name, "other/a_go_x");
  EXPECT_EQ(jobs[2].name.size(), 18U);
  EXPECT_EQ("c/" + jobs[2].name, jobs[3].name);
}

TEST(Plan, NoTwoJobsShareAName) {
  std::set<std::string> names;
  for (const batch::Job& job : plan("a.{hlsl,fx} -T {vs,ps} -D A={0,1}")) names.insert(job.name);
  EXPECT_EQ(names.size(), 8U);
}

TEST(Plan, NeitherALaterLineNorTheCommandLineRenamesAnOutput) {
  const std::string_view config = "a -T ps\na -T ps -m 6_6";
  EXPECT_EQ(plan(config)[0].name, "a");
  EXPECT_EQ(plan(config)[1].name, plan(config, {"-I", "/checkout/include"})[1].name);
}

TEST(Plan, BatchesDivideTheJobs) {
  const std::string_view config = "a -T ps -D A={0,1,2,3,4}";
  Lines joined;
  for (const std::string_view share : {"1/3", "2/3", "3/3"}) {
    for (const std::string& line : commands(config, {"--batch", share})) joined.push_back(line);
  }
  EXPECT_EQ(joined, commands(config));
  EXPECT_EQ(commands(config, {"--batch", "4/3"}), Lines{"0: --batch cannot take '4/3'; see sheen build --help"});
}

}  // namespace
}  // namespace sheen::test
