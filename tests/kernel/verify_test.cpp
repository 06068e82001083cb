#include <gtest/gtest.h>

#include "base/format.h"
#include "ir/text.h"
#include "kernel/ops.h"
#include "kernel/program.h"

namespace sheen::testing {
namespace {

// Gives the reason alone.
std::string packet_fault(std::string_view instruction, kernel::KernelOp op = {}) {
  ir::Module module;
  Diagnostics diagnostics;
  const std::string line = format(instruction, static_cast<int>(op));
  EXPECT_TRUE(
      ir::parse(format("module cs_6_0\nfunction @f() {{\n  %0: {}\n  return\n}}\n", line), {}, module, diagnostics));
  const std::string fault = kernel::verify_packets(module, {.lanes = 4});
  return fault.empty() ? fault : fault.substr(fault.rfind(": ") + 2);
}

TEST(kernel, verifies_packets) {
  using enum kernel::KernelOp;
  EXPECT_EQ(packet_fault("u32x4 = target_read {}, u64(0), 0, zero boolx4", Load), "");
  EXPECT_EQ(packet_fault("u32x4 = target_read {}, u64(0), 0, true", Load), "the operands' types do not agree");
  EXPECT_EQ(packet_fault("u32x4 = target_read {}, u64(0), 0, zero boolx4", Gather), "the operands' types do not agree");
  EXPECT_EQ(packet_fault("u32x2 = target_pure {}, u32x2(1, 2), _, u32x2(0, 2)", Shuffle),
            "the operands' types do not agree");
  EXPECT_EQ(packet_fault("u32 = target_pure {}", Slot), "the operation is one thread's");
  EXPECT_EQ(packet_fault("u32 = wave_read_first 1"), "a packet has no such operation");
  EXPECT_EQ(packet_fault("u32x8 = not zero u32x8"), "a vector is longer than a packet");
}

}  // namespace
}  // namespace sheen::testing
