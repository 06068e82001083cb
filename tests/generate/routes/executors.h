// The three ways in which a build is run. Each changes the buffers as the shader does, or throws a Fault.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "tests/generate/programs/program.h"

namespace sheen::generate {

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Compiles for the CPU back end. The file's name says whether the source is HLSL or IR.
void run_kernel(std::string_view file, std::string_view source, std::vector<std::string_view> options,
                uint32_t wave_size, Buffers& buffers);

// In the machine of `sheen compare`, so that the optimiser does not see the code again.
void run_dxil(std::string_view container, uint32_t wave_size, Buffers& buffers);

// One device serves every program, since opening it takes longer than running one.
class Vulkan {
 public:
  Vulkan();
  ~Vulkan();

  uint32_t wave_size() const;
  // Validates the module first.
  void run(std::string_view module, Buffers& buffers);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sheen::generate
