// An entry point's parameters and result, as Input and Output globals: one for each leaf.
#pragma once

#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

struct PortLeaf {
  ir::GlobalId global;
  const Type* type;  // As declared, without the arrays around the structs that hold it.
};

struct PortSource {
  const FunctionDeclaration& function;
  const VariableDeclaration* parameter;  // None for the result.
  const Type* type;                      // Of one vertex.
  ir::Space space;
  uint32_t vertices = 0;
  bool is_patch_constant = false;
  ir::MeshArray mesh_array = ir::MeshArray::None;
  uint32_t stream = 0;
  // A patch-constant function's patch adds no globals: it reads those of this port, by their semantics.
  const Port* view_of = nullptr;
};

Port declare_port(Shader& shader, const PortSource& source);
// An array, if the port has vertices.
ValueId load_port(Function& function, const Port& port);
// Of the whole array, for a port that is written in place.
ValueId port_address(Function& function, const Port& port);
// Stores one vertex: `vertex` is its index, if the port has vertices.
void store_port(Function& function, const Port& port, ValueId value, ValueId vertex = {});

// Whether the declaration or any field inside it has the system value.
bool has_system_value(const Annotations& annotations, const Type* type, ir::SystemValue wanted);

}  // namespace sheen::hlsl::lowering
