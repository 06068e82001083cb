#include "kernel/intel/devices.h"

#include <algorithm>

#include "kernel/opencl/write.h"

namespace sheen::kernel::intel {
namespace {

// dg2 has ray units too, but ocloc 22.43 crashes on any use of them.
constexpr Device kDevices[] = {{"tgllp", 8, 64 << 10}, {"dg2", 8, 64 << 10}, {"pvc", 16, 128 << 10, true, true}};
constexpr std::string_view kDeviceNames = "tgllp, dg2 or pvc";
constexpr uint32_t kWidestWave = 32;
constexpr uint32_t kMostHardwareThreads = 64;  // In a group.

void refuse_doubles(const Device& device, const ir::Module& module, Diagnostics& diagnostics) {
  for (const ir::Function& function : module.functions) {
    for (const ir::Instruction& it : function.code.instructions) {
      if (info(it.op).effect != ir::Effect::Control && module.types[it.type].scalar == ir::Scalar::F64)
        diagnostics.fatal(module.source_loc(it.location), "{} has no doubles", device.name);
    }
  }
}

}  // namespace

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
  const bool uses_waves = opencl::uses_sub_groups(program) && program.cooperating_lanes == program.wave_size;
  if (uses_waves && (program.wave_size < device.narrowest_wave || program.wave_size > kWidestWave)) {
    diagnostics.fatal(loc, "{} has no waves of {} lanes, only of {} to {}", device.name, program.wave_size,
                      device.narrowest_wave, kWidestWave);
  }
  if (program.shared_size > device.shared_size) {
    diagnostics.fatal(loc, "{} has {} KB of groupshared memory, but the shader needs {} bytes", device.name,
                      device.shared_size >> 10, program.shared_size);
  }
  if (program.lanes > 1 && program.packet_count() > kMostHardwareThreads) {
    diagnostics.fatal(loc, "a group has at most {} hardware threads, so one of {} threads needs more than --simd {}",
                      kMostHardwareThreads, program.thread_count(), program.lanes);
  }
}

}  // namespace sheen::kernel::intel
