// The entry point, varyings and resources that metadata declares, as globals of the IR.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "dxil/read/description.h"
#include "ir/module.h"

namespace sheen::dxil::lifting {

class Interface {
 public:
  struct BoundResource {
    DeclaredResource declared;
    ir::GlobalId global;
  };

  // Resources take their names from `reflection`, since a program's are usually stripped.
  Interface(const Program& program, const Program& reflection, ir::Module& module);

  // The program's function for each of the module's.
  const std::vector<uint32_t>& functions() const { return functions_; }
  const std::vector<BoundResource>& resources() const { return resources_; }
  // None if the shape makes no sense.
  ir::TypeId handle_type(const ResourceShape& shape);
  // None if there is no such element.
  ir::GlobalId varying(SignatureKind kind, uint32_t element) const;
  // The input for what no signature holds.
  ir::GlobalId system_value(ir::SystemValue value, ir::FunctionId reader);

 private:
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
  std::vector<uint32_t> functions_;
  std::vector<BoundResource> resources_;
  std::array<std::vector<ir::GlobalId>, kSignatureKinds> varyings_;
  std::vector<ir::TypeId> rows_types_;
  uint32_t input_vertices_ = 0;
};

}  // namespace sheen::dxil::lifting
