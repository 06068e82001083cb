// The entry point, varyings and resources that metadata declares, as globals of the IR.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "dxil/read.h"
#include "dxil/read/description.h"
#include "ir/module.h"

namespace sheen::dxil::lifting {

class Interface {
 public:
  struct BoundResource {
    DeclaredResource declared;
    ir::GlobalId global;
  };

  // One of the module's functions.
  struct Routine {
    uint32_t function = 0;  // The program's.
    uint32_t entry = 0;
    std::vector<ir::GlobalId> parameters;
    ir::GlobalId result;
  };

  // Resources take their names from `reflection`, since a program's are usually stripped.
  Interface(const Program& program, const Program& reflection, LiftFor purpose, ir::Module& module);

  const Routine& routine(ir::FunctionId id) const { return routines_[id.index]; }
  const std::vector<BoundResource>& resources() const { return resources_; }
  // None if the shape makes no sense.
  ir::TypeId handle_type(const ResourceShape& shape);
  // None if there is no such element.
  ir::GlobalId varying(ir::FunctionId user, SignatureKind kind, uint32_t element) const;
  // The input for what no signature holds.
  ir::GlobalId system_value(ir::SystemValue value, ir::FunctionId reader);

  // None unless it is a mesh shader.
  ir::GlobalId mesh_indices(uint32_t entry) const { return varyings_[entry].indices; }

  // library.cpp
  // For memory whose layout others see.
  ir::TypeId memory_type(bitcode::TypeId type);
  ir::GlobalId mesh_payload(uint32_t entry, ir::TypeId type);  // The first type stays.
  void declare_unread_payloads();

 private:
  // Of one entry point.
  struct Varyings {
    std::array<std::vector<ir::GlobalId>, kSignatureKinds> signatures;
    ir::GlobalId indices;
    uint32_t payload_bytes = 0;
  };

  void add_library();
  void add_parameters(Routine& routine);
  ir::TypeId make_memory_type(bitcode::TypeId id);

  // What follows this adds to the newest entry point.
  void add_entry_point(size_t node, ir::Stage stage);
  std::optional<uint32_t> owner(uint32_t entry) const;
  uint32_t newest_entry() const { return static_cast<uint32_t>(module_.entry_points.size() - 1); }
  ir::FunctionId add_function(uint32_t index);
  void read_mesh_settings(const Node& fields, ir::StageSettings& settings);
  ir::FunctionId add_function(const Node& function);
  void read_settings(const Node& properties, ir::EntryPoint& entry);
  void read_geometry_settings(const Node& fields, ir::StageSettings& settings);
  void add_varying(SignatureKind kind, const DeclaredElement& element);
  void add_resource(const DeclaredResource& resource, std::string_view name);
  std::optional<ir::Scalar> scalar_numbered(uint32_t number) const;
  ir::TypeId rows_type(uint32_t count);

  const Program& program_;
  ir::Module& module_;
  ir::Types& types_;
  std::vector<Routine> routines_;
  std::vector<BoundResource> resources_;
  std::vector<Varyings> varyings_;
  Table<bitcode::TypeId, ir::TypeId> memory_types_;
  std::vector<ir::TypeId> rows_types_;
  uint32_t input_vertices_ = 0;
};

}  // namespace sheen::dxil::lifting
