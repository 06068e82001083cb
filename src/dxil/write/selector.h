// The state of instruction selection. Its methods are in the select_*.cpp files.
#pragma once

#include <initializer_list>
#include <vector>

#include "dxil/resources.h"
#include "dxil/write/select.h"
#include "ir/builder.h"
#include "ir/rewriter.h"

namespace sheen::dxil {

// A pointer that DXIL does not have, as the numbers that its loads and stores take. Varyings are measured like a
// constant buffer, with four bytes to a column, and arrays of resources with one byte to a resource.
struct Address {
  ir::Space space = ir::Space::Local;
  ir::TypeId type;        // Declared.
  ir::GlobalId global;    // A varying, a resource, or a block of constants until one of its variables is picked.
  ir::ValueId handle;     // Buffers and texels.
  ir::ValueId element;    // A structured buffer's, a varying's vertex, or a texel's coordinate.
  uint32_t offset = 0;    // In bytes.
  ir::ValueId moved;      // Added to the offset. In rows where there are any, else in bytes.
  ir::ValueId component;  // Where there are rows: picks one of `choices` neighbouring components.
  uint32_t choices = 0;
  uint32_t pitch = 0;          // Between the components of a column-major matrix's row.
  uint32_t column_start = 0;   // In such a matrix: the bytes from the top of a column down to this row,
  uint32_t column_length = 0;  // and a column's components, unless the row varies.
  bool awaits_element = false;
  bool is_non_uniform = false;
};

class Selector {
 public:
  Selector(ir::Module& module, const ir::EntryPoint& entry, const ir::Code& source, const Signatures& signatures,
           Layouts& layouts, UsedFields& used_fields, std::vector<ir::TypeId>& result_structs,
           Diagnostics& diagnostics);

  ir::Code run();
  bool has_helper_variable() const { return static_cast<bool>(helper_variable_); }

 private:
  using Op = ir::Op;
  using Scalar = ir::Scalar;
  using TypeId = ir::TypeId;
  using ValueId = ir::ValueId;
  using ValueList = ir::ValueList;
  using Instruction = ir::Instruction;

  // The structs that dx.ops give.
  enum class Result : uint8_t { Resource, Constants, Four, Dimensions, SamplePosition, SplitDouble, Count };

  struct BufferLocation {
    ValueId handle;
    ValueId first;  // An element, or a raw buffer's byte offset.
    ValueId second;
    bool operator==(const BufferLocation&) const = default;
  };
  struct RecentLoad {
    BufferLocation location;
    ValueId result;
  };
  struct PendingStore {
    Address address;
    ValueId value;
  };

  // select.cpp
  void prepare();
  bool is_non_uniform(ValueId old) const {
    return ir::is_local(old) && !non_uniform_.empty() && non_uniform_[old.index];
  }
  bool reads_changing_state(DxOp op, ir::Values arguments) const;
  ValueId select(ValueId old, const Instruction& instruction);
  ValueId call(DxOp op, TypeId type, ir::Values arguments);
  ValueId call(DxOp op, TypeId type, std::initializer_list<ValueId> arguments) {
    return call(op, type, ir::Values{arguments.begin(), arguments.size()});
  }
  // For an operation on each component: converts to and from an overload that exists.
  ValueId call_overloaded(DxOp op, ValueList arguments);
  TypeId result_struct(Result kind, Scalar scalar = Scalar::U32);
  ValueId first_fields(ValueId result, uint32_t count);
  ValueId convert(ValueId value, Scalar from, Scalar to);
  ValueId convert(ValueId value, Scalar to) { return convert(value, scalar_of(value), to); }
  // The components of a source operand, converted, and then undefined values up to `count`.
  void append_padded(ValueList& list, ValueId old, Scalar scalar, uint32_t count);
  Scalar scalar_of(ValueId value) const { return types_[builder_.type_of(value)].scalar; }
  bool is_undefined(ValueId value) const { return builder_[value].op == Op::Undefined; }
  uint32_t constant(ValueId value) const { return static_cast<uint32_t>(module_.bits(value).value_or(0)); }
  ValueId u32(uint32_t value) { return module_.u32(value); }
  ValueId undefined(Scalar scalar = Scalar::U32) { return module_.undefined(ir::scalar_type(scalar)); }
  template <class... Arguments>
  ValueId reject(TypeId type, std::string_view pattern, const Arguments&... arguments) {
    diagnostics_.error(module_.source_loc(builder_.location), pattern, arguments...);
    return module_.undefined(type);
  }

  // select_arithmetic.cpp
  ValueId select_arithmetic(ValueId old, const Instruction& instruction);
  ValueId select_shift(const Instruction& instruction);
  ValueId select_first_bit_high(DxOp op, ValueId value);
  ValueId select_dot(const Instruction& instruction);
  ValueId select_packed(const Instruction& instruction);
  ValueId pick(ir::Values choices, ValueId index);

  // select_addresses.cpp
  bool is_symbolic(ValueId old_pointer) const;
  Address address_of(ValueId old_pointer) const;
  ValueId select_address(ValueId old, const Instruction& instruction);
  void step_into(Address& address, ValueId index);
  void advance(Address& address, ValueId index, uint32_t stride);
  void step_to_component(Address& address, ValueId index, uint32_t count, uint32_t bytes);
  uint32_t stride_of(const Address& address);
  ValueId plus(ValueId moved, uint32_t offset);
  ValueId bound_handle(const Address& address);
  ValueId select_load(ValueId old, const Instruction& instruction);
  // `load(address)` for each component, or for each that `Address::component` may pick.
  template <class Load>
  ValueId load_components(Address address, Load load);

  // select_buffers.cpp
  ir::ResourceType resource_of(ValueId handle) const { return types_.resource_of(builder_.type_of(handle)); }
  ValueId load_constant(const Address& address, Scalar scalar);
  ValueId load_from_buffer(const Address& address);
  void store_to_buffer(const Address& address, ValueId value);
  void flush_stores();
  BufferLocation locate(const Address& address, uint32_t further = 0);
  Scalar stored_scalar(Scalar declared) const;
  static uint32_t alignment_in(const Address& address, Scalar stored) {
    return std::min(bytes_of(stored), address.element ? 8U : 4U);
  }
  ValueList load_run(const Address& address, Scalar scalar, uint32_t count);
  ValueId load_words(const Address& address, uint32_t further, Scalar scalar, uint32_t count);
  void store_run(const Address& address, Scalar scalar, ir::Values values);
  ValueList decode(ir::Values stored, Scalar scalar);
  void check_initialized(ValueId stored);
  ValueList encode(ir::Values values, Scalar scalar, Scalar stored);
  ValueId select_atomic(const Instruction& instruction);
  ValueId select_counter(const Instruction& instruction);

  // select_textures.cpp
  ValueId select_texture(ValueId old, const Instruction& instruction);
  ValueId select_texel_load(const Instruction& instruction);
  void select_texel_store(const Instruction& instruction);
  ValueId select_sample(const Instruction& instruction);
  void select_feedback(const Instruction& instruction);
  ValueId select_gather(const Instruction& instruction);
  ValueId select_query(const Instruction& instruction);
  ValueList sampling_arguments(const Instruction& instruction, bool compares);
  void append_offsets(ValueList& list, const Instruction& instruction, uint32_t count);
  void append_level(ValueList& list, const Instruction& instruction);
  ValueId texel_of(DxOp op, TypeId type, ir::Values arguments);
  ValueId dimensions(ValueId handle, ValueId level);

  // select_stage.cpp
  ValueId load_varying(const Address& address, Scalar scalar);
  ValueId load_system_value(const Address& address, Scalar scalar);
  void store_varying(Address address, ValueId value);
  const Element& element_of(ir::GlobalId global) const;
  ValueList varying_arguments(const Address& address);
  ValueId select_evaluation(const Instruction& instruction);
  ValueId select_stage(const Instruction& instruction);
  void select_barrier(ir::BarrierFlags flags);

  // select_mesh.cpp
  void prepare_payload();
  TypeId stored_type(TypeId declared);
  bool is_in_payload(ValueId old_pointer) const;
  ValueId payload_pointer(ValueId old_pointer);
  ValueId select_payload_access(const Instruction& instruction);
  void store_index(const Address& address, ValueId value);
  void check_indices_are_whole();

  // select_library.cpp
  bool is_passed_access(const Instruction& instruction) const;
  ValueId select_passed_access(const Instruction& instruction);
  ValueId passed_element(ValueId old_pointer);
  ValueId select_ray_stage(ValueId old, const Instruction& instruction);

  // select_long_vectors.cpp
  bool is_long(TypeId type) const { return types_[type].is_long_vector(); }
  ValueId source_vector(ValueId scalar) const;
  ValueId select_long_construct(const Instruction& instruction);
  ValueId call_on_each(DxOp op, TypeId type, ValueId operand);
  TypeId long_result_struct(TypeId vector);
  ValueId load_long_vector(const Address& address);
  void store_long_vector(const Address& address, ValueId value);

  // select_hit_objects.cpp
  ValueId select_hit_object(const Instruction& instruction);

  // select_nodes.cpp
  uint32_t entry_index() const { return static_cast<uint32_t>(&entry_ - module_.entry_points.data()); }
  const ir::Global* port_named(ValueId number, bool is_output);
  ValueId annotate_node(DxOp op, ValueId handle, uint32_t flags, uint32_t bytes);
  ValueId output_handle(const Instruction& instruction);
  ValueId records_handle(ValueId old);
  ValueId select_allocation(ValueId old, const Instruction& instruction);
  ValueId select_node(ValueId old, const Instruction& instruction);

  // select_waves.cpp
  ValueId select_wave(const Instruction& instruction);
  ValueId select_reduction(const Instruction& instruction);

  // select_ray_queries.cpp
  ValueId select_ray_query(const Instruction& instruction);
  ValueId select_ray_property(const Instruction& instruction);
  ValueId read_scalars(DxOp op, TypeId type, ValueList& arguments);
  ValueList scalar_operands(const Instruction& instruction);

  ir::Module& module_;
  ir::Types& types_;
  const ir::EntryPoint& entry_;
  const ir::Code& source_;
  const Signatures& signatures_;
  Layouts& layouts_;
  UsedFields& used_fields_;
  std::vector<TypeId>& result_structs_;
  Diagnostics& diagnostics_;
  uint32_t model_;
  ir::Builder builder_;
  ir::Rewriter copies_;

  // By source instruction: a row of `addresses_`, the struct that holds a load's status, or the handle of records.
  Table<ValueId, uint32_t> details_;
  std::vector<Address> addresses_;
  std::vector<bool> non_uniform_;  // By source instruction. Empty if nothing is.
  ValueId newest_result_;
  ValueId helper_variable_;
  ValueId old_payload_;  // The variable or global that holds a payload,
  ValueId payload_;      // and its copy, which has a `stored_type`.
  std::vector<std::pair<TypeId, TypeId>> stored_structs_;
  ValueList pending_indices_;  // A primitive, and then those of its indices that have been stored.
  ir::Location indices_location_;
  SmallVector<RecentLoad> recent_loads_;      // A column-major matrix is read by rows, which share its columns.
  std::vector<PendingStore> pending_stores_;  // Scalars, which wait to be stored with their neighbours.
};

template <class Load>
ir::ValueId Selector::load_components(Address address, Load load) {
  const ir::Type type = types_[address.type];
  const uint32_t bytes = address.space == ir::Space::Uniform ? bytes_of(type.scalar) : 4;
  ValueList components;
  for (uint32_t i = 0; i < type.count; ++i) {
    ValueList choices;
    for (Address choice = address; choices.size() < address.choices || choices.empty(); choice.offset += bytes) {
      choices.push_back(load(choice, type.scalar));
    }
    components.push_back(pick(choices, address.component));
    address.offset += address.pitch != 0 ? address.pitch : bytes;
  }
  return builder_.vector(components);
}

}  // namespace sheen::dxil
