// Writes the instructions of lowered code, but for its control flow.
//
// Parts, composites, addresses and handles are written only when something uses them, at the position where the IR has
// them. So a user can look through them, and what all their users look through costs nothing.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ir/module.h"
#include "spirv/binary/assembler.h"
#include "spirv/emit/types.h"
#include "spirv/emit/variables.h"

namespace sheen::spirv {

class ImageOperands;

class FunctionWriter {
 public:
  FunctionWriter(Context& context, Assembler& out, TypeWriter& types, VariableWriter& variables, const ir::Code& code);

  // Gives the id of the function, whose first block is then open.
  Word begin_function();
  void begin_block(Word label);
  Word block() const { return block_; }
  // What an exported function returns from here; zero for any other.
  Word result();

  void write(ir::ValueId id);

  // Where the code for an instruction begins. Only debug information has them recorded.
  struct Step {
    uint32_t position;
    Word block;
    ir::ValueId origin;
  };
  void begin_step(ir::ValueId id) {
    if (context_.options.debug.has_lines) steps_.push_back({out_.code.end(), block_, id});
  }
  std::span<const Step> steps() const { return steps_; }
  // Zero if nothing has needed it.
  Word written(ir::ValueId id) const { return values_[id].ids[0] != 0 ? values_[id].ids[0] : values_[id].ids[1]; }

  Word value(ir::ValueId id, Sign sign = Sign::Unsigned);
  // For an instruction that takes either integer type.
  Word any_sign(ir::ValueId id) { return value(id, sign_of(id)); }
  Word type_of(ir::ValueId id) { return types_.of(definition(id).type); }
  // What a value is another name of, or else the value.
  ir::ValueId resolve(ir::ValueId id) const { return ir::is_local(id) && values_[id].alias ? values_[id].alias : id; }
  void define(ir::ValueId id, Word word, Sign sign = Sign::Unsigned);
  void alias(ir::ValueId id, ir::ValueId original);
  bool is_non_uniform(ir::ValueId id) const { return ir::is_local(id) && values_[id].is_non_uniform; }
  // Decorates a result that has a minimum precision.
  void relax(Word id, ir::TypeId type);

 private:
  using Instruction = ir::Instruction;
  using TypeId = ir::TypeId;
  using ValueId = ir::ValueId;

  struct Value {
    std::array<Word, 2> ids{};  // By Sign; zero until it is written.
    uint32_t position = 0;      // In the body, just after its definition.
    ValueId alias;
    Word status = 0;             // Of a sparse read; or the pointer to allocated records.
    Sign sign = Sign::Unsigned;  // The one that needs no cast. Before it is written, the one that a store wants.
    bool is_deferred = false;
    bool is_non_uniform = false;
    bool is_sparse = false;
    bool is_specialized = false;  // A constant, once the pipeline has been made.
  };

  // A component of a vector that is being built: a constant, a lane of another vector, or a scalar.
  struct Component {
    ValueId scalar;
    ValueId source;
    uint32_t lane = 0;
  };
  using Components = std::span<const Component>;

  // A pointer, as a variable and the indices from it.
  struct Address {
    ir::GlobalId global;
    Word base = 0;
    spv::StorageClass storage = spv::StorageClass::Function;
    Packing packing = Packing::Hidden;
    OperandList indices;
    bool awaits_column = false;  // The next index is a column's, in an array of columns.
    bool has_row = false;        // The last index is a row's, and belongs after that.
    bool is_non_uniform = false;
  };

  struct SampledImage {
    ValueId texture;
    ValueId sampler;
    Word id;
  };

  // values.cpp
  Instruction definition(ValueId id) const { return module_.definition(code_, id); }
  ir::Type shape_of(ValueId id) const { return module_.types[definition(id).type]; }
  uint32_t immediate(ValueId constant) const { return static_cast<uint32_t>(module_.bits(constant).value_or(0)); }
  Sign sign_of(ValueId id) const;
  void look_ahead();
  Word begin_export();
  void defer(ValueId id, Sign sign = Sign::Unsigned);
  Word write_deferred(ValueId id, Sign sign);
  Word compute(spv::Op op, Operands type_and_operands);
  Word compute(Opcode code, Word type, Operands operands);
  void add(spv::Op op, Operands operands);

  // composites.cpp
  void write_extract(ValueId id, const Instruction& it);
  void write_construct(ValueId id, const Instruction& it);
  Word extract(const Instruction& it, Sign sign);
  Word construct(const Instruction& it, Sign sign);
  Component component_of(ValueId scalar) const;
  bool is_in_place(const Component& component, ValueId source, uint32_t lane) const;
  Word shuffle(Components components, ir::Scalar scalar, Sign sign);
  Word insert(Components components, TypeId type, Sign sign);
  ValueId splatted(ValueId vector) const;

  // operations.cpp
  void write_operation(ValueId id, const Instruction& it);
  void write_simple(ValueId id, const Instruction& it);
  void write_conversion(ValueId id, const Instruction& it);
  void write_target(ValueId id, const Instruction& it);
  Word special_operation(const Instruction& it, Sign sign);
  bool specialize(ValueId id, const Instruction& it);
  Word shift_count(ValueId count);
  void finish_operation(ValueId id, const Instruction& it, Word result, Sign sign);

  // memory.cpp
  void write_load(ValueId id, const Instruction& it);
  void write_store(const Instruction& it);
  void write_atomic(ValueId id, const Instruction& it);
  void write_counter(ValueId id, const Instruction& it);
  void write_barrier(const Instruction& it);
  ir::GlobalId root_of(ValueId id) const;
  Address address_of(ValueId pointer);
  Address descriptor_address(ValueId handle, Word base);
  void step_into(Address& address, const Instruction& access);
  Word access_chain(const Address& address, Word pointee);
  Word pointer(ValueId id);
  Word load_handle(ValueId handle);
  Word buffer_length(ValueId handle);
  Sign memory_sign(ValueId pointer) const;
  bool holds_bools_as_words(ValueId pointer) const;
  bool is_array_of_rows(ir::ValueId pointer);
  Word matrix_of_rows(ir::TypeId type, Word array);
  void append_access(OperandList& operands, ValueId pointer, spv::MemoryAccessMask direction);
  Word device_scope();
  void mark_non_uniform(Word id);

  // images.cpp
  void write_texel_load(ValueId id, const Instruction& it);
  void write_texel_store(const Instruction& it);
  void write_sample(ValueId id, const Instruction& it);
  void write_gather(ValueId id, const Instruction& it);
  Word query_image(const Instruction& it);
  void read_texels(ValueId id, const Instruction& it, spv::Op dense, spv::Op sparse, OperandList& operands);
  void append_offset(ImageOperands& operands, ValueId offset, bool may_vary);
  void append_coherence(ImageOperands& operands, ValueId handle, spv::ImageOperandsMask direction);
  Word image(ValueId handle);
  Word sampled_image(ValueId texture, ValueId sampler);
  Word texel_pointer(const Instruction& it);
  ir::ResourceType resource_of(ValueId handle) const { return module_.types.resource_of(definition(handle).type); }
  Sign texel_sign(ValueId handle) const;
  bool has_format(ValueId handle) const;

  // nodes.cpp
  void write_node_operation(ValueId id, const Instruction& it);
  Word records_pointer(ValueId records);
  Word output_named(ValueId port, bool as_type);
  Word allocate_records(const Instruction& it);

  // inline_spirv.cpp
  void write_inline(ValueId id, const Instruction& it);
  Word inline_operand(ir::SpirvUse use, ValueId argument);
  Word null_pointer(TypeId type);
  uint32_t device_alignment(ValueId pointer) const;  // Zero unless it comes from a buffer pointer.

  // waves.cpp
  Word wave_operation(const Instruction& it);
  Word wave_arithmetic(const Instruction& it, spv::GroupOperation operation);

  Context& context_;
  ir::Module& module_;
  Assembler& out_;
  TypeWriter& types_;
  VariableWriter& variables_;
  const ir::Code& code_;
  Table<ValueId, Value> values_;
  Word block_ = 0;
  Word function_ = 0;
  uint32_t first_position_ = 0;  // In the body, after the variables.
  ir::GlobalId result_;
  std::vector<Step> steps_;
  SmallVector<SampledImage, 8> sampled_images_;  // Those of this block, which no other may use.
};

}  // namespace sheen::spirv
