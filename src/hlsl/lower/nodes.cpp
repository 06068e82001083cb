#include "hlsl/lower/nodes.h"

#include <algorithm>

#include "hlsl/builtins/objects.h"
#include "hlsl/lower/shader.h"
#include "hlsl/syntax/nodes.h"

namespace sheen::hlsl::lowering {
namespace {

uint32_t integer_of(const Attribute& attribute, size_t i = 0) { return static_cast<uint32_t>(attribute.integers[i]); }

std::array<uint32_t, 3> grid_of(const Attribute& attribute) {
  return {integer_of(attribute, 0), integer_of(attribute, 1), integer_of(attribute, 2)};
}

uint32_t output_number(const FunctionDeclaration& entry, std::string_view name) {
  const auto named = std::ranges::find(entry.parameters, name, &VariableDeclaration::text);
  return static_cast<uint32_t>(std::count_if(
      entry.parameters.begin(), named, [](const VariableDeclaration* each) { return is_node_output(each->type); }));
}

void read_port_attribute(Shader& shader, const FunctionDeclaration& entry, const Attribute& attribute,
                         ir::NodePort& port) {
  switch (attribute.kind) {
    case AttributeKind::MaxRecords: port.max_records = integer_of(attribute); break;
    case AttributeKind::MaxRecordsSharedWith: port.shares_limit_with = output_number(entry, attribute.text); break;
    case AttributeKind::NodeArraySize: port.array_size = integer_of(attribute); break;
    case AttributeKind::UnboundedSparseNodes: port.array_size = ir::NodePort::kUnbounded; [[fallthrough]];
    case AttributeKind::AllowSparseNodes: port.is_sparse = true; break;
    case AttributeKind::NodeId:
      if (!port.is_output) break;
      port.node = shader.module.arena.copy_text(attribute.text);
      port.node_index = integer_of(attribute, 1);
      break;
    default: break;
  }
}

}  // namespace

ir::NodeSettings read_node_settings(Shader& shader, const FunctionDeclaration& entry) {
  Arena& arena = shader.module.arena;
  ir::NodeSettings node{.launch = launch_of(entry), .name = arena.copy_text(entry.text())};
  for (const Attribute& attribute : entry.annotations->attributes) {
    switch (attribute.kind) {
      case AttributeKind::NodeIsProgramEntry: node.is_program_entry = true; break;
      case AttributeKind::NodeId:
        node.name = arena.copy_text(attribute.text);
        node.index = integer_of(attribute, 1);
        break;
      case AttributeKind::NodeShareInputOf:
        node.shared_input = arena.copy_text(attribute.text);
        node.shared_input_index = integer_of(attribute, 1);
        break;
      case AttributeKind::NodeRootTableIndex:
        if (integer_of(attribute) <= INT32_MAX) node.root_table_index = integer_of(attribute);
        break;
      case AttributeKind::NodeMaxRecursionDepth: node.max_recursion = integer_of(attribute); break;
      case AttributeKind::NodeDispatchGrid: node.grid = grid_of(attribute); break;
      case AttributeKind::NodeMaxDispatchGrid: node.max_grid = grid_of(attribute); break;
      default: break;
    }
  }
  return node;
}

ValueId declare_node_port(Shader& shader, const FunctionDeclaration& entry, const VariableDeclaration& parameter) {
  ir::Module& module = shader.module;
  const ObjectInfo& object = info(parameter.type->object);
  if (shader.stage != ir::Stage::Node || object.family == ObjectFamily::OutputRecords) {
    shader.diagnostics.fatal(parameter.loc, "a {} shader cannot take a {}", ir::info(shader.stage).name, object.name);
  }
  const Type* record = parameter.type->element;
  if (record) require_expandable(shader.diagnostics, parameter.loc, record);
  const std::string_view name = module.arena.copy_text(parameter.text());
  ir::NodePort port{.is_output = is_node_output(parameter.type),
                    .is_array = object.family == ObjectFamily::NodeOutputArray,
                    .is_empty = record == nullptr,
                    .is_writable = object.is_writable(),
                    .is_coherent = parameter.modifiers.has(Modifier::GloballyCoherent),
                    .tracks_sharing = record && record->structure().tracks_sharing,
                    .scope = object.scope};
  if (port.is_output) port.node = name;
  for (const Attribute& attribute : parameter.annotations->attributes)
    read_port_attribute(shader, entry, attribute, port);

  const ir::GlobalId id =
      module.globals.add({.name = name,
                          .space = ir::Space::Record,
                          .type = record ? shader.types.declared(record) : shader.types.empty_struct(),
                          .loc = parameter.loc,
                          .port = port,
                          .entry = static_cast<uint32_t>(module.entry_points.size() - 1)});
  const ValueId number = module.u32(id.index);
  return port.is_output ? module.composite(shader.types.value(parameter.type), ValueList{number, module.u32(0)})
                        : number;
}

Place index_node_object(Function& function, const Type* type, ValueId object, ValueId index) {
  ir::Builder& builder = function.builder;
  if (is_node_output(type)) return value_place(type, builder.vector(ValueList{builder.extract(object, 0), index}));
  const TypeId pointer = builder.types().pointer(ir::Space::Record, function.types.declared(type));
  return pointer_place(type, builder.emit(Op::RecordPointer, pointer, {object, index}));
}

ValueId lower_on_node_output(const Invocation& call) {
  ValueList operands = call.builder.parts(call.receiver);
  operands.append(call.values());
  if (call.size() != 0) operands.push_back(call.module.u32(call.action().constant));
  return call.builder.emit(call.action().float_op, call.result_type(), operands);
}

}  // namespace sheen::hlsl::lowering
