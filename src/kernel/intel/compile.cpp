#include "kernel/intel/compile.h"

#include "base/format.h"
#include "base/numbers.h"
#include "kernel/intel/devices.h"
#include "kernel/intel/rays.h"
#include "kernel/intel/vectors.h"

namespace sheen::kernel::intel {
namespace {

// The vector compiler gives each hardware thread a stack of this size, and only warns if the frame needs more.
constexpr uint32_t kUsualStack = 8 << 10;

std::string compiler_options(const Program& program, bool is_library) {
  if (program.lanes > 1)
    return format("-vc-codegen -stateless-stack-mem-size={}", kUsualStack + round_up(program.frame_size, kUsualStack));
  return is_library ? "-library-compilation" : "";
}

}  // namespace

Binary compile(ir::Module& module, const kernel::Options& options, const opencl::Options& gpu, bool wants_assembly,
               Diagnostics& diagnostics) {
  const Device& device = choose_device(gpu, diagnostics);
  kernel::Options chosen = options;
  if (gpu.simd == 0 && options.wave_size == 0) chosen.wave_size = default_wave_size(device, module);
  Program program = (gpu.simd == 0 ? opencl::prepare : prepare_vectors)(module, chosen, gpu.simd, diagnostics);
  program.flushes_denormals = false;  // ocloc's option for that takes those of halves too.
  check_features(device, module, program, diagnostics);

  RayDialect threads;
  VectorDialect packets;
  const std::vector<Word> words =
      opencl::write(module, program, gpu.simd == 0 ? static_cast<opencl::Dialect&>(threads) : packets, diagnostics);

  const bool is_library = module.profile.stage == ir::Stage::Library;
  Build build{.spirv = {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)},
              .device = device.name,
              .options = compiler_options(program, is_library),
              .kernel = is_library ? "" : module.entry_points[0].name,
              .wave_size = needs_waves(program) ? program.wave_size : 0,
              .traces_rays = threads.has_traced(),
              .wants_assembly = wants_assembly};
  if (is_library) {
    for (const ir::EntryPoint& entry : module.entry_points) build.exports.push_back(entry.name);
  }
  return run_ocloc(build, diagnostics);
}

}  // namespace sheen::kernel::intel
