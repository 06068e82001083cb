#include "run/device.h"

namespace sheen::run {

std::unique_ptr<Job> prepare_on_vulkan(Pipeline&, std::span<const Shader>, const DeviceOptions&, Session& session) {
  session.diagnostics.fatal({}, "--device vulkan is not built yet");
}

}  // namespace sheen::run
