// The state of lifting one function. Its methods are in the lift_*.cpp files.
#pragma once

#include <initializer_list>
#include <vector>

#include "dxil/ops.h"
#include "dxil/read.h"
#include "dxil/read/lift/interface.h"
#include "dxil/read/lift/locations.h"
#include "dxil/read/lift/structure.h"
#include "dxil/read/lift/variables.h"
#include "ir/builder.h"

namespace sheen::dxil::lifting {

using bitcode::InstructionCode;
using ir::Op;
using ir::Scalar;
using ir::TypeId;
using ir::ValueId;
using ir::ValueList;

inline constexpr size_t kCalleeOperand = 3;  // A call's arguments follow it.

// What all the functions of a module share.
struct Context {
  const Program& program;
  ir::Module& module;
  Interface& interface;
  Locations& locations;
  Variables& variables;
  std::vector<ValueId> addresses;  // By variable: of those that are globals of the IR too.
  std::vector<bool> is_typed;      // By variable: whether it holds a payload.
  LiftFor purpose = LiftFor::AnyTarget;
  size_t inlined_steps = 0;
};

// What a value of the bitcode has become. Its parts can be carried out of a region.
struct Lifted {
  enum class Form : uint8_t {
    Missing,
    Plain,     // One scalar, handle or ray query.
    Fields,    // A struct that an operation gave. Any further fields are zero.
    Vector,    // Its components.
    Pointer,   // An index into `variable`, which is a flat array of scalars.
    Typed,     // Likewise, but `variable` points to memory that keeps its types, and the index counts its scalars.
    Resource,  // An index into `variable`, which is a library's resource or a flat array of them.
    Marker,    // A pointer that is fit only for marking a lifetime.
    HeapSlot,  // An index. The handle's type is not known until it is annotated.
  };

  Form form = Form::Missing;
  ValueId variable;
  std::span<ValueId> parts;
};

// A dx.op whose arguments have the types that the table asks for.
struct DxCall {
  DxOp op;
  bitcode::Operands records;  // The arguments after the opcode, as the bitcode has them.
  ValueList arguments;        // Absent where that is a constant struct or a heap's slot.
  TypeId type;                // The result's, or its first field's, if that is a scalar.
  uint32_t field_count = 0;
  uint32_t fields_read = 0;  // A mask.

  ValueId operator[](size_t i) const { return arguments[i]; }
};

class Lifter {
 public:
  // The code for one of the module's functions.
  static ir::Code lift(Context& context, ir::FunctionId entry);

 private:
  // `function` is the program's: that of `entry` itself, or one that it calls.
  Lifter(Context& context, ir::Builder& builder, ir::FunctionId entry, uint32_t function);

  using Form = Lifted::Form;

  // A block to lift next, and what was carried to it: its phis' parts, then those of the values that leave loops.
  struct Arrival {
    BlockId block;
    ValueList values;
  };
  struct Local {
    BlockId block;
    bool leaves_loop = false;
    uint8_t fields_read = 0;
    Lifted lifted;
    ir::Values blanks;  // A phi's: an undefined value for each part.
  };
  struct BlockState {
    ValueId exit_label;  // Of the region that it follows.
    ValueId loop_label;
    ir::InstructionFlags branch_hints;
    ir::InstructionFlags loop_hints;
    std::vector<uint32_t> leavers;  // Its values that are used outside its loop.
  };
  struct StepState {
    const bitcode::DebugLocation* location = nullptr;
    bitcode::MetadataId layout;  // Of an llvm.dbg.declare.
    bool is_precise = false;
    bool is_non_uniform = false;
  };
  // The scalars in a type.
  struct Leaves {
    uint32_t count = 0;
    bitcode::TypeId widest;
    bool are_alike = true;
    bool have_one_width = true;
    bool is_known = false;
  };

  // lift_flow.cpp
  void lift_body();
  void find_uses();
  void note_use(bitcode::Value value, BlockId block, uint32_t fields);
  void read_attachments();
  void lift_tree(Arrival arrival);
  Arrival lift_loop(Arrival arrival);
  Arrival lift_block(const Arrival& arrival);
  Arrival lift_branch(BlockId block);
  Arrival lift_switch(BlockId block);
  void open_blocks(const std::vector<BlockId>& targets);
  Arrival close_regions(const std::vector<BlockId>& targets);
  Arrival follow(BlockId from, BlockId to);
  void append_incoming(ValueList& values, const Step& phi, BlockId from);
  SmallVector<uint32_t> leavers(BlockId block) const;
  uint32_t bind_phis(const Arrival& arrival);
  void bind_leavers(const Arrival& arrival, uint32_t first);
  void visit(uint32_t step);

  // lift_inlining.cpp
  Lifted inline_call(uint32_t function, bitcode::Operands arguments);
  void lift_return();
  ValueList blanks_of(bitcode::TypeId type);
  ir::Values checked_parts(bitcode::Value value, ir::Values blanks);

  // lift_payloads.cpp
  Lifted typed(ValueId address) { return lifted(Form::Typed, ValueList{u32(0)}, address); }
  bitcode::Value root_of(bitcode::Value pointer, const std::vector<bitcode::Value>& roots) const;
  void declare_shared_memory();
  ValueId passed(TypeId type, ir::Passing passing);
  Lifted load_passed(ValueId address, bitcode::TypeId type);
  void store_passed(ValueId address, ir::Values parts);
  void receive_parameters();
  Lifted call_external(std::string_view symbol, bitcode::Operands arguments);
  void copy_scalars(bitcode::Value pointer, ValueId address, bool is_back);
  ValueId whole_address(bitcode::Value pointer);
  ValueId passed_address(bitcode::Value pointer);
  size_t descend(Lifted& place, bitcode::TypeId& type, bitcode::Operands indices);
  ValueId scalar_address(ValueId address, ValueId position);
  Lifted lift_mesh(const DxCall& call);
  ValueId lift_ray_stage(const DxCall& call);

  // lift_notes.cpp
  void lift_note(bool is_home);

  // lift_values.cpp
  template <class... Arguments>
  [[noreturn]] void fail(std::string_view pattern, const Arguments&... arguments) const {
    program_.input.fail(step_->offset, pattern, arguments...);
  }
  [[noreturn]] void refuse(std::string_view what) const { program_.input.refuse(step_->offset, what); }
  bitcode::Operand operand(size_t index) const { return step_->operands[index]; }
  bitcode::TypeId result_type() const { return program_.type_of(step_->result, body_); }
  TypeId scalar_type(bitcode::TypeId type) const;
  Scalar scalar_of(ValueId value) const { return types_[builder_.type_of(value)].scalar; }
  bool is_undefined(ValueId value) const { return builder_[value].op == Op::Undefined; }
  ValueId u32(uint32_t value) { return module_.u32(value); }
  Lifted lifted(Form form, ir::Values parts, ValueId variable = {});
  Lifted plain(ValueId value) { return value ? lifted(Form::Plain, {&value, 1}) : Lifted{}; }
  Lifted lookup(bitcode::Value value);
  ValueId value_of(bitcode::Value value);
  ValueId value_of(bitcode::Value value, TypeId type);
  ValueId constant(bitcode::TypeId type, uint64_t bits);
  // Checks the types, as the builder does not.
  ValueId make(Op op, TypeId type, ir::Values operands);
  ValueId make(Op op, TypeId type, std::initializer_list<ValueId> operands) {
    return make(op, type, ir::Values{operands.begin(), operands.size()});
  }
  // For the validator, these keep a value from being swept away, and a scalar from being folded into its user.
  void keep(ValueId value);
  ValueId opaque(ValueId value);
  ValueId resize(ValueId value, Scalar to, bool is_signed = false);
  ValueId reinterpret(ValueId value, Scalar to);
  void lift_step();
  Lifted lift_instruction();
  ValueId lift_binary();
  ValueId lift_comparison();
  ValueId compare_floats(uint32_t outcomes, ValueId left, ValueId right);
  ValueId lift_cast();
  Lifted lift_select();
  ValueId lift_field();

  // lift_memory.cpp
  Leaves leaves_of(bitcode::TypeId type);
  TypeId flat_type(bitcode::TypeId type);
  void append_leaves(std::vector<ValueId>& leaves, bitcode::Value constant, Scalar slot);
  ValueId flat_constant(bitcode::Value constant, TypeId type);
  std::vector<bool> find_query_variables() const;
  void declare_variables();
  void declare_statics();
  void run_constructors();
  Lifted variable_address(uint32_t index);
  Lifted constant_address(const bitcode::Constant& constant);
  Lifted element_address(bitcode::Value base, bitcode::Operands indices);
  Lifted cast_address(bitcode::Value pointer, bitcode::TypeId to);
  ValueId address_of(bitcode::Value pointer);
  Scalar slot_of(ValueId address) const { return types_[types_[builder_.type_of(address)].element].scalar; }
  bool holds_query(ValueId address) const { return types_[builder_.type_of(address)].element == types_.ray_query(); }
  ValueId lift_load();
  void lift_store();
  Lifted lift_atomic();

  // lift_calls.cpp
  Lifted lift_call();
  DxCall read_call();
  bool may_fold(const DxCall& call, char letter) const;
  ValueId read_argument(const DxCall& call, char letter, TypeId& overload);
  uint32_t immediate(ValueId value, uint32_t most = UINT32_MAX) const;
  ValueId vector_of(const DxCall& call, uint32_t first, uint32_t count);
  Lifted fields_of(ValueId vector) { return lifted(Form::Fields, builder_.parts(vector)); }
  Lifted lift_arithmetic(const DxCall& call);
  ValueId lift_bit_field(const DxCall& call);
  ValueId lift_wave(const DxCall& call);
  ValueId lift_ray_query(const DxCall& call);
  void lift_barrier(const DxCall& call);

  // lift_vectors.cpp
  uint32_t lanes_of(bitcode::TypeId type) const;
  bitcode::TypeId lane_type(bitcode::TypeId type) const;
  uint32_t step_lanes() const;
  Lifted constant_vector(bitcode::Value vector);
  ir::Values components_of(bitcode::Value vector);
  ValueList lift_each_lane(uint32_t count);
  Lifted lift_on_vectors(uint32_t count);
  Lifted checked_vector(ir::Values parts);
  Lifted lift_vector_call(uint32_t count);
  Lifted lift_vector_access(bitcode::Operands arguments, uint32_t count);

  // lift_varyings.cpp
  ValueId varying_address(const DxCall& call, SignatureKind kind, ValueId vertex);
  ValueId read_system_value(ir::SystemValue value, ValueId component);
  ValueId lift_varying(const DxCall& call);

  // lift_resources.cpp
  ir::ResourceType resource_of(ValueId handle) const { return types_.resource_of(builder_.type_of(handle)); }
  uint32_t struct_field(bitcode::Value constant, uint32_t index) const;
  ValueId non_uniform_if(ValueId flag, ValueId index);
  Lifted resource_element(const Lifted& start, bitcode::TypeId type, bitcode::Operands indices);
  Lifted lift_handle(const DxCall& call);
  ValueId annotate(const DxCall& call);
  Lifted lift_buffer(const DxCall& call);
  Lifted load_row(const DxCall& call);
  Scalar stored_scalar(TypeId type) const;
  ValueId buffer_address(ValueId handle, ValueId first, ValueId second, uint32_t further, TypeId type);
  Lifted loaded_fields(const DxCall& call, ValueId loaded);
  void store_to_buffer(const DxCall& call);
  ValueId lift_resource_atomic(const DxCall& call);

  // lift_textures.cpp
  const ir::ResourceKindInfo& texture_shape(ValueId handle) const;
  ValueId coordinate(const DxCall& call, uint32_t first, uint32_t texture = 0);
  ValueId texel_offset(const DxCall& call, uint32_t first, uint32_t room);
  ValueId if_defined(ValueId value) const { return is_undefined(value) ? ValueId{} : value; }
  TypeId texel_type(const DxCall& call, uint32_t count = 0);
  Lifted lift_texture(const DxCall& call);
  Lifted load_texel(const DxCall& call);
  void store_texel(const DxCall& call);
  Lifted lift_sample(const DxCall& call);
  Lifted lift_dimensions(const DxCall& call);

  Context& context_;
  const Program& program_;
  ir::Module& module_;
  ir::Types& types_;
  ir::FunctionId entry_;
  const bitcode::Body& body_;
  Structure structure_;
  ir::Builder& builder_;
  Arena arena_;

  std::vector<Local> locals_;
  std::vector<StepState> step_states_;
  Table<BlockId, BlockState> blocks_;
  std::vector<ValueId> addresses_;  // By variable: of those that each entry point has its own copy of.
  Table<bitcode::TypeId, Leaves> leaves_;
  std::optional<uint32_t> lane_;  // While it is set, a vector stands for this one of its components.
  const Step* step_;              // The one being lifted.
  uint32_t depth_ = 0;

  // Of a function that is called.
  ValueId return_label_;
  ValueList result_blanks_;
};

}  // namespace sheen::dxil::lifting
