// What the devices that run kernels share: a pipeline's resources, laid out in the host's memory as an argument block.
#pragma once

#include <list>
#include <map>

#include "driver/compile.h"
#include "dxil/resources.h"
#include "kernel/library/blob.h"
#include "run/device.h"
#include "run/static_samplers.h"

namespace sheen::run {

class KernelJob : public Job, public driver::KernelBackEnd {
 public:
  KernelJob(Pipeline& pipeline, const DeviceOptions& options, Session& session)
      : pipeline_(pipeline), options_(options), session_(session) {}

  // Compiles the shader, loads it and binds its resources.
  void compile(const Shader& shader);

  // Turns texels back into the pipeline's formats.
  void read_back() override;

 protected:
  using Descriptor = kernel::Descriptor;

  // The module lasts as long as the job. Gives the kernel's bindings, unless there is an error.
  virtual std::span<const kernel::Binding> load(ir::Module& module, const driver::Options& options,
                                                Diagnostics& diagnostics) = 0;
  std::span<const Descriptor> arguments() const { return arguments_; }

  Pipeline& pipeline_;
  DeviceOptions options_;
  Session& session_;

 private:
  driver::KernelFiles finish(ir::Module& module, const driver::Options& options, Diagnostics& diagnostics) final;
  void bind_all(std::span<const kernel::Binding> bindings, const dxil::Options& options,
                Diagnostics& shader_diagnostics);
  std::vector<Descriptor> bind_registers(const kernel::Binding& binding, const dxil::Resource& declared,
                                         Diagnostics& shader_diagnostics);
  void check_fit(const Resource& resource, const kernel::Binding& binding, const dxil::Resource& declared,
                 std::string_view what);
  void add_static_samplers(const dxil::Resource& declared, std::vector<Descriptor>& row);
  Descriptor bind_heap(bool of_samplers);
  void place(const Resource& resource, uint32_t element, size_t index, std::vector<Descriptor>& row,
             std::vector<const Resource*>& owners);
  Descriptor keep_row(std::vector<Descriptor> row);
  Descriptor describe(const Resource& resource, uint32_t element);
  kernel::library::Blob lay_out(const Resource& resource, size_t element) const;

  std::unique_ptr<ir::Module> module_;
  std::map<std::pair<std::string, ir::ResourceKind>, std::vector<kernel::library::Blob>> blobs_;
  std::vector<StaticSampler> static_samplers_;
  std::list<std::vector<Descriptor>> rows_;
  std::vector<Descriptor> arguments_;
};

}  // namespace sheen::run
