// The state of `lower`. Each of its methods takes an instruction whose operands are already in the new code.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "ir/builder.h"
#include "ir/rewriter.h"
#include "spirv/lower/lower.h"

namespace sheen::spirv {

inline bool leads_to_resource(const ir::Type& type) {
  return type.kind == ir::TypeKind::Pointer || type.kind == ir::TypeKind::Resource;
}

class Lowering {
 public:
  Lowering(Context& context, const Features& features, Varyings& varyings);
  Lowered run();

 private:
  using Instruction = ir::Instruction;
  using TypeId = ir::TypeId;
  using ValueId = ir::ValueId;
  using ValueList = ir::ValueList;

  // A pointer, taken apart.
  struct Path {
    ValueId root;
    ValueList indices;
  };

  // A byte offset is mostly an element's index times its size, which is `base`, plus a constant.
  struct Offset {
    ValueId base;
    ValueId index;
    uint32_t scale = 1;
    uint32_t constant = 0;
  };

  // The last raw access, from whose word the next part of one struct is a constant away.
  struct RawAccess {
    ir::Location location;
    ValueId base;
    uint32_t offset = 0;
    ValueId word;
  };

  // lower.cpp
  void append_function(ir::FunctionId id, bool is_last);
  void append_patch_constants();
  ValueId rewrite(const Instruction& it);
  ValueId memory_access(const Instruction& it);
  ValueId keep(const Instruction& it) { return builder_.emit(it.op, it.type, it.operands(), it.flags); }
  ValueId unsupported(const Instruction& it, std::string_view what);
  ValueId target(ir::Op kind, Opcode code, TypeId type, std::initializer_list<ValueId> operands);
  ValueId pure(Opcode code, TypeId type, std::initializer_list<ValueId> operands);
  ValueId convert(ValueId value, ir::Scalar from, ir::Scalar to);
  ValueId add(ValueId word, uint32_t constant) { return builder_.binary(ir::Op::Add, word, module_.u32(constant)); }
  Path path_of(ValueId pointer) const;
  ir::Type shape_of(ValueId value) const { return types_[builder_.type_of(value)]; }
  uint32_t immediate(ValueId constant) const { return static_cast<uint32_t>(module_.bits(constant).value_or(0)); }

  // arithmetic.cpp
  ValueId arithmetic(const Instruction& it);
  ValueId each_component(const Instruction& it);
  ValueId in_32_bits(const Instruction& it);
  ValueId pick_row(const Instruction& it);
  ValueId select_rows(const Instruction& it);
  ValueId unpack_half(ValueId word);
  ValueId pack_halves(const Instruction& it);
  ValueId short_bit_operation(const Instruction& it);
  ValueId long_bit_operation(const Instruction& it);

  // stages.cpp
  ValueId read_varying(const Instruction& it);
  ValueId read_stage_variable(const Instruction& it, ValueId pointer);
  void write_varying(const Instruction& it);
  ValueId enter_builtin(const Path& path, ValueId& first_scalar);
  ValueId adjust_builtin(ir::GlobalId varying, ValueId scalar, ValueId index);
  ValueId load_builtin(spv::BuiltIn builtin, spv::Capability capability, TypeId type = ir::kU32);
  ValueId is_helper_lane();
  ValueId wave(const Instruction& it);

  // meshes.cpp
  void declare_payload();
  void add_payload(ir::GlobalId global);
  void add_payload_fields(TypeId structure, uint32_t offset);
  ValueId load_payload(const Instruction& it);
  void copy_payload(ValueId pointer, uint32_t& next_field);
  void dispatch_mesh(const Instruction& it);
  void set_mesh_counts(const Instruction& it);

  // buffers.cpp
  ValueId heap_handle(const Instruction& it);
  ValueId flattened_handle(const Instruction& it);
  ValueId varying_element(const Instruction& it) const;
  ValueId with_element(ValueId value, ValueId access, uint32_t element);
  ValueId switch_on_element(const Instruction& it, ValueId access);
  ValueId buffer_access(const Instruction& it);
  ValueId access_row_by_component(const Instruction& it);
  ValueId raw_access(const Instruction& it, ValueId handle, ValueId offset);
  ValueId half_word_access(const Instruction& it, ValueId element, ValueId offset);
  Offset split_offset(ValueId offset) const;
  ValueId word_index(ValueId offset);
  ValueId word_pointer(ValueId handle, ValueId index);
  ValueId load_words(ValueId handle, ValueId offset, TypeId type);
  void store_words(ValueId handle, ValueId offset, ValueId value);
  void store_half_words(ValueId handle, ValueId offset, const ValueList& halves);
  ValueId half_word_shift(ValueId offset);

  // textures.cpp
  ValueId read_texels(const Instruction& it);
  ValueId write_texel(const Instruction& it);
  ValueId sample_position(const Instruction& it);

  // ray_queries.cpp
  ValueId ray_query(const Instruction& it);
  ValueId ray_property(const Instruction& it);

  // ray_stages.cpp
  void keep_incoming_data();
  ValueId ray_stage(const Instruction& it);
  ValueId ray_value(const Instruction& it);
  void require_stage(Flags<ir::Stage> stages, std::string_view what);

  Context& context_;
  const Features& features_;
  Varyings& varyings_;
  ir::Module& module_;
  ir::Types& types_;
  ir::Builder builder_;
  Lowered lowered_;
  RawAccess last_raw_;
  ValueId last_texels_;  // What `read_texels` read, before it was narrowed to the texture's element.
  ir::GlobalId sample_positions_;
  ir::GlobalId dispatched_payload_;
  ValueId reported_attributes_;
};

}  // namespace sheen::spirv
