#include "bench/examples.h"

#include <gtest/gtest.h>

#include "sheen/compile.h"
#include "tests/harness/describe.h"

namespace sheen::test {
namespace {

TEST(Examples, CompileCleanlyToTheSameValidBytesEachTime) {
  const std::vector<bench::Job> jobs = bench::example_jobs();
  ASSERT_FALSE(jobs.empty());
  for (const bench::Job& job : jobs) {
    SCOPED_TRACE(job.title);
    std::vector<std::string_view> arguments(job.arguments.begin(), job.arguments.end());
    arguments.emplace_back("--verify-ir");
    DiskFiles files;
    const CompileResult result = compile(arguments, files);
    EXPECT_EQ(result.diagnostics, "");
    if (!result.succeeded) continue;
    EXPECT_NE(describe(result.object, job.title), "");
    EXPECT_TRUE(compile(arguments, files).object == result.object);
  }
}

}  // namespace
}  // namespace sheen::test
