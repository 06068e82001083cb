#include "run/opencl/runtime.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/format.h"

namespace sheen::run::opencl {
namespace {

// OpenCL gives a list's size and then the list. A failure gives an empty one.
template <class Item, class Count, class Query>
std::vector<Item> list_of(Count bytes_per_count, Query query) {
  Count count = 0;
  if (query(Count{0}, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Item> items(count / bytes_per_count);
  if (query(count, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

template <class Item>
std::vector<Item> property(cl_device_id device, cl_device_info name) {
  return list_of<Item>(sizeof(Item), [&](size_t size, void* items, size_t* needed) {
    return clGetDeviceInfo(device, name, size, items, needed);
  });
}

template <class Number>
Number number(cl_device_id device, cl_device_info name) {
  const std::vector<Number> numbers = property<Number>(device, name);
  return numbers.empty() ? 0 : numbers[0];
}

std::string to_text(const std::vector<char>& letters) { return {letters.begin(), std::ranges::find(letters, '\0')}; }
std::string text(cl_device_id device, cl_device_info name) { return to_text(property<char>(device, name)); }

std::vector<cl_device_id> all_devices() {
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : list_of<cl_platform_id>(cl_uint{1}, clGetPlatformIDs)) {
    const auto query = [&](cl_uint count, cl_device_id* items, cl_uint* needed) {
      return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, items, needed);
    };
    std::ranges::copy(list_of<cl_device_id>(cl_uint{1}, query), std::back_inserter(devices));
  }
  return devices;
}

std::string_view shortcoming(cl_device_id device) {
  if (text(device, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos) return "does not take SPIR-V";
  if (number<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) != 64) return "does not have 64-bit addresses";
  return number<cl_bitfield>(device, CL_DEVICE_SVM_CAPABILITIES) == 0 ? "has no shared virtual memory" : "";
}

cl_device_id choose_device(Diagnostics& diagnostics) {
  // Otherwise PoCL 7.1 may put off a load until after a barrier, or a loop, that lets its memory change.
  setenv("POCL_PREGION_VALUE_REMAT", "0", 0);
  std::vector<cl_device_id> devices = all_devices();
  std::stable_partition(devices.begin(), devices.end(), [](cl_device_id it) {
    return (number<cl_bitfield>(it, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  });
  std::string reasons;
  for (cl_device_id device : devices) {
    const std::string_view reason = shortcoming(device);
    if (reason.empty()) return device;
    reasons += format("'{}' {}; ", text(device, CL_DEVICE_NAME), reason);
  }
  diagnostics.fatal({}, "there is no OpenCL device to run on: {}install a runtime, or name one in OCL_ICD_VENDORS",
                    reasons);
}

}  // namespace

Runtime::Runtime(Diagnostics& diagnostics)
    : diagnostics_(diagnostics), device_(choose_device(diagnostics)), name_(text(device_, CL_DEVICE_NAME)) {
  cl_int status = CL_SUCCESS;
  context_.reset(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  queue_.reset(clCreateCommandQueueWithProperties(context_.get(), device_, nullptr, &status));
  check(status, "clCreateCommandQueueWithProperties");
}

Runtime::~Runtime() {
  if (is_running_) {
    std::ignore = queue_.release();  // Releasing it may wait, and the memory is in use.
    return;
  }
  for (void* allocation : allocations_) clSVMFree(context_.get(), allocation);
}

void Runtime::check(cl_int status, std::string_view call) const {
  if (status != CL_SUCCESS) diagnostics_.fatal({}, "{} failed on '{}', with OpenCL's error {}", call, name_, status);
}

bool Runtime::has(std::string_view extension) const {
  return format(" {} ", text(device_, CL_DEVICE_EXTENSIONS)).find(format(" {} ", extension)) != std::string::npos;
}

bool Runtime::has_sub_groups_of(size_t lanes) const {
  return std::ranges::count(property<size_t>(device_, CL_DEVICE_SUB_GROUP_SIZES_INTEL), lanes) != 0;
}

size_t Runtime::most_work_items() const { return number<size_t>(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE); }
size_t Runtime::most_local_bytes() const { return number<cl_ulong>(device_, CL_DEVICE_LOCAL_MEM_SIZE); }

void Runtime::build(std::span<const uint32_t> module, const std::string& kernel, const char* options) {
  cl_int status = CL_SUCCESS;
  program_.reset(clCreateProgramWithIL(context_.get(), module.data(), module.size_bytes(), &status));
  check(status, "clCreateProgramWithIL");
  if (clBuildProgram(program_.get(), 1, &device_, options, nullptr, nullptr) != CL_SUCCESS) {
    const auto query = [&](size_t size, void* letters, size_t* needed) {
      return clGetProgramBuildInfo(program_.get(), device_, CL_PROGRAM_BUILD_LOG, size, letters, needed);
    };
    diagnostics_.fatal({}, "'{}' cannot build the kernel: {}", name_, to_text(list_of<char>(size_t{1}, query)));
  }
  kernel_.reset(clCreateKernel(program_.get(), kernel.c_str(), &status));
  check(status, "clCreateKernel");
}

void* Runtime::upload(const void* bytes, size_t size) {
  if (size == 0) return nullptr;
  void* address = clSVMAlloc(context_.get(), CL_MEM_READ_WRITE, size, 0);
  if (address == nullptr) diagnostics_.fatal({}, "'{}' has no room for {} more bytes", name_, size);
  allocations_.push_back(address);
  copy(address, bytes, size);
  return address;
}

void Runtime::copy(void* to, const void* from, size_t size) {
  check(clEnqueueSVMMemcpy(queue_.get(), CL_TRUE, to, from, size, 0, nullptr, nullptr), "clEnqueueSVMMemcpy");
}

bool Runtime::launch(const void* arguments, std::array<size_t, 3> groups, size_t work_items,
                     std::chrono::milliseconds timeout) {
  if (std::ranges::count(groups, 0) != 0) return true;
  check(clSetKernelArgSVMPointer(kernel_.get(), 0, arguments), "clSetKernelArgSVMPointer");
  if (!allocations_.empty()) {
    check(clSetKernelExecInfo(kernel_.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, std::span(allocations_).size_bytes(),
                              allocations_.data()),
          "clSetKernelExecInfo");
  }
  const std::array<size_t, 3> local{work_items, 1, 1};
  groups[0] *= work_items;
  cl_event event = nullptr;
  check(
      clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 3, nullptr, groups.data(), local.data(), 0, nullptr, &event),
      "clEnqueueNDRangeKernel");
  const Owned<cl_event> owner(event, clReleaseEvent);
  check(clFlush(queue_.get()), "clFlush");

  // A runtime may finish compiling only now, so the clock starts when the kernel does.
  auto start = std::chrono::steady_clock::now();
  for (cl_int state = CL_QUEUED; state != CL_COMPLETE; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const bool has_started = state == CL_RUNNING;
    check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr), "clGetEventInfo");
    check(std::min(state, CL_SUCCESS), "the kernel");
    if (state == CL_RUNNING && !has_started) start = std::chrono::steady_clock::now();
    is_running_ = state != CL_COMPLETE;
    if (is_running_ && std::chrono::steady_clock::now() - start > timeout) return false;
  }
  check(clFinish(queue_.get()), "clFinish");
  std::fflush(stdout);  // What the kernel printed.
  return true;
}

}  // namespace sheen::run::opencl
