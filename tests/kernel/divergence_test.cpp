// However its lanes part and meet, each thread of a packet must print what it would print alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "driver/pipeline.h"
#include "ir/builder.h"
#include "kernel/cpu/kernel.h"
#include "tests/passes/interpreter.h"
#include "tests/passes/random_program.h"

namespace sheen::testing {
namespace {

using namespace ir;

constexpr uint32_t kThreads = 37;

// A random program whose globals are each thread's own, and some of whose inputs depend on the thread.
void make_program(Module& module, uint32_t seed, std::optional<uint32_t> only_thread) {
  make_random_program(module, seed, true);
  for (Function& function : module.functions) {
    // A random program's pointers may alias, as those of lowered HLSL do not.
    const auto is_pointer = [&](const Instruction& it) {
      return it.op == Op::Parameter && module.types[it.type].kind == TypeKind::Pointer;
    };
    function.is_noinline = seed % 3 == 0 && std::ranges::none_of(function.code.instructions, is_pointer);
  }
  Builder builder(module);
  const auto system_value = [&](SystemValue which) {
    return builder.load(
        module.address(module.globals.add({.space = Space::Input, .type = kU32, .varying{.system_value = which}})));
  };
  const ValueId thread = only_thread ? module.u32(*only_thread) : system_value(SystemValue::GroupIndex);
  const ValueId group = only_thread ? module.u32(0) : system_value(SystemValue::GroupId);
  for (uint32_t i = 0; i < 4; ++i) {
    ValueId input =
        builder.ternary(Op::UMad, (seed >> i & 1) == 0 ? thread : group, module.u32(2 * i + 1), module.u32(seed + i));
    if (i != 0) input = builder.binary(Op::And, builder.binary(Op::UShr, input, module.u32(i)), module.u32(7));
    builder.store(builder.access(module.address(GlobalId{0}), i), input);
  }
  EntryPoint& entry = module.entry_points[0];
  builder.call(entry.function, {});
  entry.function = module.functions.add({.name = "thread", .code = builder.finish(kVoid)});
  entry.settings.threads = {kThreads, 1, 1};
  module.strings[0] = "%u %u %u ";
}

// SHEEN_RANDOM_PROGRAMS asks for a longer search.
TEST(kernel, keeps_each_threads_behaviour) {
  const char* asked = std::getenv("SHEEN_RANDOM_PROGRAMS");
  const auto count = static_cast<uint32_t>(asked != nullptr ? std::stoul(asked) : 20);
  for (uint32_t seed = 0; seed < count; ++seed) {
    std::string expected;
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      Module alone;
      make_program(alone, seed, thread);
      expected += interpret(alone, 0);
    }

    for (const kernel::cpu::Jit jit : {kernel::cpu::Jit::Always, kernel::cpu::Jit::Never}) {
      Module module;
      make_program(module, seed, std::nullopt);
      Diagnostics diagnostics;
      driver::optimize(module, {.target = driver::Target::Cpu, .is_optimizing = seed % 5 != 0}, diagnostics);
      const auto kernel = kernel::cpu::Kernel::compile(module, {{}, kernel::cpu::Isa::Host, jit}, diagnostics);
      ASSERT_TRUE(kernel) << "program " << seed << ": " << diagnostics.list()[0].message;
      std::string printed;
      for (const std::string& line : kernel->dispatch({}).printed) printed += line.substr(0, line.find('%'));
      ASSERT_EQ(printed, expected) << "program " << seed;
    }
  }
}

}  // namespace
}  // namespace sheen::testing
