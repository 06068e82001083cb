// What the printer and the parser share: the words for enumerators, and the attributes of each record.
#pragma once

#include <array>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>

#include "ir/module.h"

namespace sheen::ir::text {

using Words = std::span<const std::string_view>;

template <class Row, size_t kCount>
constexpr std::array<std::string_view, kCount> column(const Row (&rows)[kCount], std::string_view Row::*member) {
  std::array<std::string_view, kCount> words;
  for (size_t i = 0; i < kCount; ++i) words[i] = rows[i].*member;
  return words;
}

template <class... Word>
constexpr std::array<std::string_view, sizeof...(Word)> listed(Word... words) {
  return {words...};
}

// The word for each enumerator, in order.
template <class Enum>
inline constexpr std::nullptr_t kWords{};
template <>
inline constexpr auto kWords<Op> = column(op_table::kRows, &OpInfo::name);
template <>
inline constexpr auto kWords<Scalar> = column(kScalars, &ScalarInfo::name);
template <>
inline constexpr auto kWords<ResourceKind> = column(kResourceKinds, &ResourceKindInfo::name);
template <>
inline constexpr auto kWords<Stage> = column(kStages, &StageInfo::name);
template <>
inline constexpr auto kWords<SystemValue> = std::to_array(kSystemValueNames);
template <>
inline constexpr auto kWords<Space> = listed("local", "private", "workgroup", "constant", "mesh_payload",
                                             "specialization", "input", "output", "mesh_output", "resource", "uniform",
                                             "readonly_buffer", "buffer", "passed", "record", "texel");
template <>
inline constexpr auto kWords<ResourceAccess> = listed("", "rw_", "ordered_");
template <>
inline constexpr auto kWords<Normalization> = listed("", "unorm", "snorm", "half");
template <>
inline constexpr auto kWords<InstructionFlag> = listed("precise", "unroll", "dont_unroll", "oversized", "flatten",
                                                       "branch", "coherent", "reorder_coherent", "unorm", "snorm",
                                                       "half");
template <>
inline constexpr auto kWords<Form> = listed("calls", "precise_markers", "private_globals", "aggregate_values",
                                            "loose_handles", "vector_arithmetic");
template <>
inline constexpr auto kWords<Interpolation> = listed("linear", "centroid", "nointerpolation", "noperspective",
                                                     "sample");
template <>
inline constexpr auto kWords<FragmentTest> = listed("post_depth_coverage", "early_and_late", "depth_unchanged",
                                                    "stencil_unchanged_front", "stencil_greater_front",
                                                    "stencil_less_front", "stencil_unchanged_back",
                                                    "stencil_greater_back", "stencil_less_back");
template <>
inline constexpr auto kWords<Primitive> = listed("none", "point", "line", "triangle", "line_adjacency",
                                                 "triangle_adjacency");
template <>
inline constexpr auto kWords<MeshArray> = listed("none", "vertices", "primitives", "indices");
template <>
inline constexpr auto kWords<Domain> = listed("none", "isoline", "triangle", "quad");
template <>
inline constexpr auto kWords<Partitioning> = listed("none", "integer", "pow2", "fractional_odd", "fractional_even");
template <>
inline constexpr auto kWords<TessellatorOutput> = listed("none", "point", "line", "triangle_cw", "triangle_ccw");
template <>
inline constexpr auto kWords<Reduction> = listed("sum", "product", "smin", "smax", "umin", "umax", "and", "or", "xor");
template <>
inline constexpr auto kWords<RayProperty> = listed("flags", "t_min", "world_origin", "world_direction", "status", "t",
                                                   "instance_index", "instance_id", "hit_group_contribution",
                                                   "geometry_index", "primitive_index", "object_origin",
                                                   "object_direction", "object_to_world", "world_to_object",
                                                   "barycentrics", "front_face", "procedural_non_opaque");
template <>
inline constexpr auto kWords<RayValue> = listed("launch_index", "launch_size", "flags", "t_min", "t", "world_origin",
                                                "world_direction", "object_origin", "object_direction",
                                                "object_to_world", "world_to_object", "instance_index", "instance_id",
                                                "geometry_index", "primitive_index", "hit_kind");
template <>
inline constexpr auto kWords<Passing> = listed("none", "payload", "callable_data", "attributes", "in", "inout",
                                               "result");
template <>
inline constexpr auto kWords<SubobjectKind> = listed("state_object_config", "global_root_signature",
                                                     "local_root_signature", "association", "shader_config",
                                                     "pipeline_config", "pipeline_config1", "triangle_hit_group",
                                                     "procedural_hit_group");

template <>
inline constexpr auto kWords<Launch> = std::to_array(kLaunchNames);
template <>
inline constexpr auto kWords<RecordScope> = listed("none", "thread", "group", "dispatch");

template <>
inline constexpr auto kWords<SpirvTypeOperand::Kind> = listed("type", "constant", "literal");

// The words that stand for an operand's constants, if it is an enumerator.
constexpr Words operand_words(Op op, uint32_t operand) {
  if (op == Op::RayGet) return kWords<RayValue>;
  if (operand == 3 && (op == Op::AllocateRecords || op == Op::CountOutputs)) return kWords<RecordScope>;
  if (operand != 1) return {};
  if (op == Op::WaveReduce || op == Op::WavePrefix || op == Op::WaveMultiPrefix) return kWords<Reduction>;
  return op == Op::RayQueryGet ? kWords<RayProperty> : Words{};
}

constexpr bool is_word_character(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.';
}

// An attribute is `name=value` in square brackets, or just `name` for a true bool. It is left out while it has its
// default. One without a name is a record whose attributes join the list.
template <class Record, class Value>
struct Attribute {
  constexpr Attribute(std::string_view name, Value Record::*member) : name(name), member(member) {}

  std::string_view name;
  Value Record::*member;
};

template <class... Rows>
constexpr auto attributes(Rows... rows) {
  return [=](auto visit) { (visit(rows.name, rows.member), ...); };
}

// Calls its argument with each attribute's name and member. A record's other members have syntax of their own.
template <class Record>
inline constexpr std::nullptr_t kAttributes{};

template <class Type>
concept Described = !std::is_null_pointer_v<decltype(kAttributes<Type>)>;

// clang-format off
template <>
inline constexpr auto kAttributes<Module> = attributes(
    Attribute{"native_16bit", &Module::has_native_16bit},
    Attribute{"forms", &Module::forms});

template <>
inline constexpr auto kAttributes<SpirvTypeOperand> = attributes(
    Attribute{"kind", &SpirvTypeOperand::kind},
    Attribute{"type", &SpirvTypeOperand::type},
    Attribute{"bits", &SpirvTypeOperand::bits});

template <>
inline constexpr auto kAttributes<SpirvType> = attributes(
    Attribute{"opcode", &SpirvType::opcode},
    Attribute{"size", &SpirvType::size},
    Attribute{"alignment", &SpirvType::alignment},
    Attribute{"operands", &SpirvType::operands});

template <>
inline constexpr auto kAttributes<SpirvDecoration> = attributes(
    Attribute{"kind", &SpirvDecoration::kind},
    Attribute{"numbers", &SpirvDecoration::numbers},
    Attribute{"ids", &SpirvDecoration::are_ids},
    Attribute{"strings", &SpirvDecoration::strings});

template <>
inline constexpr auto kAttributes<Origin> = attributes(
    Attribute{"validator_minor", &Origin::validator_minor},
    Attribute{"unvalidated", &Origin::is_unvalidated},
    Attribute{"unoptimized", &Origin::is_unoptimized},
    Attribute{"all_resources_bound", &Origin::all_resources_bound},
    Attribute{"resources_may_alias", &Origin::resources_may_alias},
    Attribute{"preserves_denormals", &Origin::preserves_denormals},
    Attribute{"flushes_denormals", &Origin::flushes_denormals},
    Attribute{"debug_module", &Origin::has_debug_module},
    Attribute{"dependencies", &Origin::dependencies},
    Attribute{"reflection", &Origin::reflection},
    Attribute{"private_data", &Origin::private_data});

template <>
inline constexpr auto kAttributes<BitField> = attributes(
    Attribute{"name", &BitField::name},
    Attribute{"scalar", &BitField::scalar},
    Attribute{"first_bit", &BitField::first_bit},
    Attribute{"width", &BitField::width});

template <>
inline constexpr auto kAttributes<Field> = attributes(
    Attribute{"base", &Field::is_base},
    Attribute{"packed_offset", &Field::packed_offset},
    Attribute{"vulkan_offset", &Field::vulkan_offset},
    Attribute{"payload_access", &Field::payload_access},
    Attribute{"decorations", &Field::decorations},
    Attribute{"bit_fields", &Field::bit_fields},
    Attribute{"dispatch_grid", &Field::is_dispatch_grid},
    Attribute{"at", &Field::loc});

template <>
inline constexpr auto kAttributes<Varying> = attributes(
    Attribute{"semantic", &Varying::semantic},
    Attribute{"semantic_index", &Varying::semantic_index},
    Attribute{"semantic_indices", &Varying::semantic_indices},
    Attribute{"system_value", &Varying::system_value},
    Attribute{"interpolation", &Varying::interpolation},
    Attribute{"per_vertex", &Varying::is_per_vertex},
    Attribute{"patch_constant", &Varying::is_patch_constant},
    Attribute{"implicit", &Varying::is_implicit},
    Attribute{"precise", &Varying::is_precise},
    Attribute{"mesh_array", &Varying::mesh_array},
    Attribute{"stream", &Varying::stream},
    Attribute{"row", &Varying::row},
    Attribute{"column", &Varying::column},
    Attribute{"used_columns", &Varying::used_columns},
    Attribute{"vulkan_location", &Varying::vulkan_location},
    Attribute{"vulkan_component", &Varying::vulkan_component},
    Attribute{"vulkan_index", &Varying::vulkan_index},
    Attribute{"vulkan_builtin", &Varying::vulkan_builtin},
    Attribute{"parameter", &Varying::is_parameter},
    Attribute{"shows_index_zero", &Varying::shows_index_zero});

template <>
inline constexpr auto kAttributes<Binding> = attributes(
    Attribute{"class", &Binding::register_class},
    Attribute{"register", &Binding::register_index},
    Attribute{"space", &Binding::register_space},
    Attribute{"block", &Binding::is_block},
    Attribute{"in_struct", &Binding::is_in_struct},
    Attribute{"coherent", &Binding::is_coherent},
    Attribute{"reorder_coherent", &Binding::is_reorder_coherent},
    Attribute{"push_constant", &Binding::is_push_constant},
    Attribute{"shader_record", &Binding::is_shader_record},
    Attribute{"combined_sampler", &Binding::is_combined_sampler},
    Attribute{"own_sampler", &Binding::has_own_sampler},
    Attribute{"vulkan_binding", &Binding::vulkan_binding},
    Attribute{"vulkan_set", &Binding::vulkan_set},
    Attribute{"vulkan_counter_binding", &Binding::vulkan_counter_binding},
    Attribute{"input_attachment", &Binding::input_attachment},
    Attribute{"tool", &Binding::is_tool},
    Attribute{"kept", &Binding::is_kept},
    Attribute{"counter", &Binding::has_counter},
    Attribute{"buffer_size", &Binding::buffer_size},
    Attribute{"image_format", &Binding::image_format});

template <>
inline constexpr auto kAttributes<NodePort> = attributes(
    Attribute{"output", &NodePort::is_output},
    Attribute{"array", &NodePort::is_array},
    Attribute{"empty", &NodePort::is_empty},
    Attribute{"writable", &NodePort::is_writable},
    Attribute{"coherent_record", &NodePort::is_coherent},
    Attribute{"sparse", &NodePort::is_sparse},
    Attribute{"tracks_sharing", &NodePort::tracks_sharing},
    Attribute{"scope", &NodePort::scope},
    Attribute{"max_records", &NodePort::max_records},
    Attribute{"array_size", &NodePort::array_size},
    Attribute{"shares_limit_with", &NodePort::shares_limit_with},
    Attribute{"node", &NodePort::node},
    Attribute{"node_index", &NodePort::node_index});

template <>
inline constexpr auto kAttributes<NodeSettings> = attributes(
    Attribute{"launch", &NodeSettings::launch},
    Attribute{"program_entry", &NodeSettings::is_program_entry},
    Attribute{"node", &NodeSettings::name},
    Attribute{"node_index", &NodeSettings::index},
    Attribute{"shared_input", &NodeSettings::shared_input},
    Attribute{"shared_input_index", &NodeSettings::shared_input_index},
    Attribute{"root_table_index", &NodeSettings::root_table_index},
    Attribute{"max_recursion", &NodeSettings::max_recursion},
    Attribute{"grid", &NodeSettings::grid},
    Attribute{"max_grid", &NodeSettings::max_grid});

template <>
inline constexpr auto kAttributes<Global> = attributes(
    Attribute{"specialization_id", &Global::specialization_id},
    Attribute{"", &Global::varying},
    Attribute{"", &Global::binding},
    Attribute{"passing", &Global::passing},
    Attribute{"", &Global::port},
    Attribute{"persistent", &Global::is_persistent},
    Attribute{"entry", &Global::entry},
    Attribute{"symbol", &Global::symbol},
    Attribute{"storage_class", &Global::storage_class},
    Attribute{"decorations", &Global::decorations},
    Attribute{"at", &Global::loc});

template <>
inline constexpr auto kAttributes<Subobject> = attributes(
    Attribute{"strings", &Subobject::strings},
    Attribute{"numbers", &Subobject::numbers},
    Attribute{"at", &Subobject::loc});

template <>
inline constexpr auto kAttributes<DebugScope> = attributes(
    Attribute{"in", &DebugScope::parent},
    Attribute{"at", &DebugScope::loc});

template <>
inline constexpr auto kAttributes<DebugVariable> = attributes(
    Attribute{"in", &DebugVariable::scope},
    Attribute{"parameter", &DebugVariable::parameter},
    Attribute{"at", &DebugVariable::loc});

template <>
inline constexpr auto kAttributes<Function> = attributes(
    Attribute{"noinline", &Function::is_noinline},
    Attribute{"at", &Function::loc});

template <>
inline constexpr auto kAttributes<StageSettings> = attributes(
    Attribute{"threads", &StageSettings::threads},
    Attribute{"wave_size", &StageSettings::wave_size},
    Attribute{"early_depth_stencil", &StageSettings::early_depth_stencil},
    Attribute{"wave_ops_include_helper_lanes", &StageSettings::wave_ops_include_helper_lanes},
    Attribute{"fragment_tests", &StageSettings::fragment_tests},
    Attribute{"input_primitive", &StageSettings::input_primitive},
    Attribute{"output_primitive", &StageSettings::output_primitive},
    Attribute{"stream_count", &StageSettings::stream_count},
    Attribute{"max_vertices", &StageSettings::max_vertices},
    Attribute{"max_primitives", &StageSettings::max_primitives},
    Attribute{"instances", &StageSettings::instances},
    Attribute{"domain", &StageSettings::domain},
    Attribute{"partitioning", &StageSettings::partitioning},
    Attribute{"tessellator_output", &StageSettings::tessellator_output},
    Attribute{"input_control_points", &StageSettings::input_control_points},
    Attribute{"output_control_points", &StageSettings::output_control_points},
    Attribute{"", &StageSettings::node},
    Attribute{"max_tess_factor", &StageSettings::max_tess_factor});

template <>
inline constexpr auto kAttributes<EntryPoint> = attributes(
    Attribute{"patch_constant_function", &EntryPoint::patch_constant_function},
    Attribute{"", &EntryPoint::settings},
    Attribute{"root_signature", &EntryPoint::root_signature},
    Attribute{"root_signature_at", &EntryPoint::root_signature_loc},
    Attribute{"symbol", &EntryPoint::symbol},
    Attribute{"patch_constant_symbol", &EntryPoint::patch_constant_symbol},
    Attribute{"internal", &EntryPoint::is_internal},
    Attribute{"at", &EntryPoint::loc});
// clang-format on

}  // namespace sheen::ir::text
