// One OpenCL device that takes SPIR-V and has shared virtual memory.
#pragma once

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>

#include <array>
#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostics.h"

namespace sheen::run::opencl {

// Its errors are fatal.
class Runtime {
 public:
  // Takes the first GPU that will do, or else the first other device.
  explicit Runtime(Diagnostics& diagnostics);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  const std::string& name() const { return name_; }
  bool has(std::string_view extension) const;
  bool has_sub_groups_of(size_t lanes) const;
  size_t most_work_items() const;
  size_t most_local_bytes() const;

  void build(std::span<const uint32_t> module, const std::string& kernel, const char* options);

  // Gives the device's address of a copy, which lasts as long as this does.
  void* upload(const void* bytes, size_t size);
  void copy(void* to, const void* from, size_t size);

  // Gives false if the kernel is still running after the timeout. It cannot be stopped.
  bool launch(const void* arguments, std::array<size_t, 3> groups, size_t work_items,
              std::chrono::milliseconds timeout);

 private:
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

  void check(cl_int status, std::string_view call) const;

  Diagnostics& diagnostics_;
  cl_device_id device_ = nullptr;
  std::string name_;
  Owned<cl_context> context_{nullptr, clReleaseContext};
  Owned<cl_command_queue> queue_{nullptr, clReleaseCommandQueue};
  Owned<cl_program> program_{nullptr, clReleaseProgram};
  Owned<cl_kernel> kernel_{nullptr, clReleaseKernel};
  std::vector<void*> allocations_;
  bool is_running_ = false;
};

}  // namespace sheen::run::opencl
