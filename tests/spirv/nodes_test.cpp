// Debian's SPIRV-Tools is older than SPV_AMDX_shader_enqueue, so this reads the words itself.
#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "sheen/compile.h"
#include "spirv/binary/enumerants.h"
#include "tests/harness/scratch_folder.h"

namespace sheen::spirv {
namespace {

TEST(spirv, enqueues_what_it_allocates) {
  const test::ScratchFolder folder;
  const std::string source = folder.write("node.hlsl", R"hlsl(
    struct Item { uint id; };
    [Shader("node")] [NodeLaunch("thread")]
    void pass_on(ThreadNodeInputRecord<Item> input, [MaxRecords(1)] NodeOutput<Item> items) {
      ThreadNodeOutputRecords<Item> records = items.GetThreadNodeOutputRecords(1);
      records.Get() = input.Get();
      records.OutputComplete();
    })hlsl");
  const std::string_view arguments[] = {"-T", "lib_6_8", "-spirv", "-fspv-target-env=vulkan1.3", source};
  DiskFiles disk;
  const CompileResult result = compile(arguments, disk);
  ASSERT_TRUE(result.succeeded) << result.diagnostics;

  std::vector<uint32_t> words(result.object.size() / 4);
  std::memcpy(words.data(), result.object.data(), result.object.size());
  std::multimap<spv::Op, const uint32_t*> operands;
  for (size_t i = 5; i < words.size(); i += words[i] >> 16)
    operands.emplace(static_cast<spv::Op>(words[i] & 0xffff), &words[i] + 1);

  EXPECT_EQ(operands.count(amdx::kOpTypePayloadArray), 2U);
  ASSERT_EQ(operands.count(amdx::kOpAllocate), 1U);
  ASSERT_EQ(operands.count(amdx::kOpEnqueue), 1U);
  EXPECT_EQ(operands.find(amdx::kOpEnqueue)->second[0], operands.find(amdx::kOpAllocate)->second[1]);
}

}  // namespace
}  // namespace sheen::spirv
