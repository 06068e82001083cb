// Node shaders. A port is a global of the space Record, and its objects are numbers: an input is that global's index,
// an output is the index and then a node's within its array, and output records are what `allocate_records` gave.
#pragma once

#include "hlsl/lower/intrinsics.h"

namespace sheen::hlsl::lowering {

ir::NodeSettings read_node_settings(Shader& shader, const FunctionDeclaration& entry);
// Gives the value of a parameter that is a node's input or output.
ValueId declare_node_port(Shader& shader, const FunctionDeclaration& entry, const VariableDeclaration& parameter);
// One of some records, or one of an array of outputs.
Place index_node_object(Function& function, const Type* type, ValueId object, ValueId index);
ValueId lower_on_node_output(const Invocation& call);

}  // namespace sheen::hlsl::lowering
