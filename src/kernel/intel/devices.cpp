#include "kernel/intel/devices.h"

#include <algorithm>

#include "kernel/ops.h"

namespace sheen::kernel::intel {
namespace {

// dg2 has ray units too, but ocloc 22.43 crashes on any use of them.
constexpr Device kDevices[] = {
    {"tgllp", 8, 16, 64 << 10}, {"dg2", 8, 16, 64 << 10}, {"pvc", 16, 32, 128 << 10, true, true}};
constexpr std::string_view kDeviceNames = "tgllp, dg2 or pvc";
constexpr uint32_t kWidestWave = 32;
constexpr uint32_t kWidestWaveWithRays = 16;
constexpr uint32_t kMostHardwareThreads = 64;  // In a group.

bool uses(const ir::Module& module, KernelOp op) {
  return std::ranges::any_of(module.functions, [&](const ir::Function& function) {
    return std::ranges::any_of(function.code.instructions,
                               [&](const ir::Instruction& it) { return kernel_op(module, it) == op; });
  });
}

// Asked for more, ocloc builds narrower code without a word.
struct WaveLimit {
  uint32_t widest;
  std::string_view cause;
};
WaveLimit wave_limit(const Device& device, const ir::Module& module) {
  if (uses(module, KernelOp::Tell)) return {kWidestWaveWithRays, " with --hardware-rays"};
  if (device.widest_wave_with_calls < kWidestWave && uses(module, KernelOp::Call))
    return {device.widest_wave_with_calls, " in a kernel with [noinline] calls or many texture operations"};
  return {kWidestWave};
}

void refuse_doubles(const Device& device, const ir::Module& module, Diagnostics& diagnostics) {
  for (const ir::Function& function : module.functions) {
    const auto is_double = [&](ir::ValueId value) {
      return value && module.types[module.definition(function.code, value).type].scalar == ir::Scalar::F64;
    };
    for (const ir::ValueId id : function.code.ids()) {
      const ir::Instruction& it = function.code[id];
      if (info(it.op).effect != ir::Effect::Control && (is_double(id) || std::ranges::any_of(it.operands(), is_double)))
        diagnostics.fatal(module.source_loc(it.location), "{} has no doubles", device.name);
    }
  }
}

// ocloc crashes on one.
void refuse_exported_rays(const ir::Module& module, Diagnostics& diagnostics) {
  for (const ir::EntryPoint& entry : module.entry_points) {
    for (const ir::Instruction& it : module.functions[entry.function].code.instructions) {
      if (kernel_op(module, it) == KernelOp::Tell) diagnostics.fatal(entry.loc, "an export cannot use --hardware-rays");
    }
  }
}

}  // namespace

uint32_t default_wave_size(const Device& device, const ir::Module& module) {
  const uint32_t widest = wave_limit(device, module).widest;
  if (widest == kWidestWave || module.entry_points.empty()) return 0;
  const auto [least, most, preferred] = module.entry_points[0].settings.wave_size;
  return least == 0 || (least <= widest && widest <= most) ? widest : 0;
}

const Device& choose_device(const opencl::Options& options, Diagnostics& diagnostics) {
  if (options.device.empty()) diagnostics.fatal({}, "--target intel needs --device {}", kDeviceNames);
  const Device* device = std::ranges::find(kDevices, options.device, &Device::name);
  if (device == std::end(kDevices))
    diagnostics.fatal({}, "unknown device '{}'; --device takes {}", options.device, kDeviceNames);
  if (options.has_hardware_rays && !device->has_ray_queries)
    diagnostics.fatal({}, "--hardware-rays needs --device pvc: ocloc builds no ray queries for {}", device->name);
  if (options.has_hardware_rays && options.simd != 0)
    diagnostics.fatal({}, "--hardware-rays cannot go with --simd, since the vector compiler has no ray queries");
  return *device;
}

void check_features(const Device& device, const ir::Module& prepared, const Program& program,
                    Diagnostics& diagnostics) {
  if (!device.has_doubles) refuse_doubles(device, prepared, diagnostics);
  const SourceLoc loc = prepared.entry_points[0].loc;
  if (prepared.profile.stage == ir::Stage::Library) refuse_exported_rays(prepared, diagnostics);
  const auto [widest, cause] = wave_limit(device, prepared);
  if (needs_waves(program) && (program.wave_size < device.narrowest_wave || program.wave_size > widest)) {
    diagnostics.fatal(loc, "{} has no waves of {} lanes{}, only of {}{}", device.name, program.wave_size, cause,
                      device.narrowest_wave, widest == device.narrowest_wave ? "" : format(" to {}", widest));
  }
  if (program.shared_size > device.shared_size) {
    diagnostics.fatal(loc, "{} has {} KB of groupshared memory, but the shader needs {} bytes", device.name,
                      device.shared_size >> 10, program.shared_size);
  }
  const bool has_fixed_width = program.lanes > 1 || needs_waves(program);
  if (has_fixed_width && program.thread_count() > kMostHardwareThreads * program.wave_size) {
    diagnostics.fatal(loc,
                      "a group has at most {} hardware threads, so one of {} threads needs waves of more than {} lanes",
                      kMostHardwareThreads, program.thread_count(), program.wave_size);
  }
}

}  // namespace sheen::kernel::intel
