// The parameters that only a mesh shader has: its three arrays, and its payload.
#pragma once

#include "hlsl/lower/place.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {

bool has_mesh_role(const VariableDeclaration& parameter);

class MeshParameters {
 public:
  MeshParameters(Shader& shader, const FunctionDeclaration& entry, ir::StageSettings& settings)
      : shader_(shader), entry_(entry), settings_(settings) {}

  // Each takes a parameter that has a mesh role.
  void declare(const VariableDeclaration& parameter);
  Place argument(Function& function, const VariableDeclaration& parameter) const;
  // Once all are declared.
  void check_complete() const;

 private:
  void declare_payload(const VariableDeclaration& parameter);
  void check_array(const VariableDeclaration& parameter, ir::MeshArray array) const;
  void check_indices(const VariableDeclaration& parameter) const;
  const Port& port(ir::MeshArray array) const { return ports_[static_cast<size_t>(array)]; }

  Shader& shader_;
  const FunctionDeclaration& entry_;
  ir::StageSettings& settings_;
  std::array<Port, 4> ports_;  // By MeshArray.
  ir::GlobalId payload_;
};

}  // namespace sheen::hlsl::lowering
