// Declares the module's variables, each on first use.
#pragma once

#include <span>
#include <vector>

#include "ir/module.h"
#include "spirv/binary/assembler.h"
#include "spirv/emit/types.h"
#include "spirv/interface/bindings.h"
#include "spirv/interface/varyings.h"
#include "spirv/lower/lower.h"

namespace sheen::spirv {

struct Variable {
  Word id = 0;
  spv::StorageClass storage = spv::StorageClass::Private;
  Packing packing = Packing::Hidden;
  Word descriptor_type = 0;  // A resource's, inside its arrays: an opaque type or a block.
  Word image_type = 0;       // Differs from that in a combined image and sampler.
  Word counter = 0;
  Word heap_array = 0;               // The type as which it sees a native heap, which is then its id.
  std::optional<uint32_t> location;  // Of an outgoing payload or callable data.
  // The last entry points that listed the two among their variables.
  std::optional<uint32_t> user;
  std::optional<uint32_t> counter_user;
};

class VariableWriter {
 public:
  VariableWriter(Context& context, Assembler& out, TypeWriter& types, std::span<const DerivedResource> derived,
                 std::span<const PayloadVariable> payloads);

  void begin_entry(const Varyings& varyings);

  const Variable& of(ir::GlobalId global) {
    return variables_[global].user == context_.entry_index ? variables_[global] : use(global);
  }
  // Zero if nothing has needed it.
  Word declared(ir::GlobalId global) const { return variables_[global].id; }
  // For an exported function's parameter or result.
  void adopt(ir::GlobalId global, Word pointer);
  Word counter_of(ir::GlobalId buffer);
  Word port_type(ir::GlobalId port);

  // Declares what the interface has even if it is unused. Gives OpEntryPoint's list.
  OperandList end_entry();
  void bind_resources();

 private:
  const Variable& use(ir::GlobalId id);
  void declare(ir::GlobalId id);
  void declare_counter(ir::GlobalId buffer);
  void declare_passed(const ir::Global& global, Variable& variable);
  Word add_variable(spv::StorageClass storage, Word type, Word initializer = 0);
  Word in_arrays(Word element, ir::TypeId type);
  void declare_varying(ir::GlobalId id, Variable& variable);
  void declare_payload(const PayloadVariable& payload, Variable& variable);
  void declare_resource(const ir::Global& global, Variable& variable);
  bool is_native_heap(ir::GlobalId id) const;
  void view_native_heap(const ir::Global& global, Variable& variable);
  void declare_inline(const ir::Global& global, Variable& variable);
  void declare_unused();
  void declare_ports();
  ir::GlobalId limit_owner(ir::GlobalId output) const;
  void bind(ir::GlobalId id, const ResourceBinding& binding);
  void check_combined_samplers(const Table<ir::GlobalId, ResourceBinding>& bindings) const;
  void decorate_string(Word id, spv::Decoration decoration, std::string_view text);

  Context& context_;
  const ir::Module& module_;
  Assembler& out_;
  TypeWriter& types_;
  std::span<const DerivedResource> derived_;
  std::span<const PayloadVariable> payloads_;
  const Varyings* varyings_ = nullptr;
  Table<ir::GlobalId, Variable> variables_;
  std::vector<ir::GlobalId> counted_;
  OperandList interface_;
  std::array<Word, 2> native_heaps_{};  // Of resources, and of samplers.
  std::vector<Word> tracked_records_;
  uint32_t payload_count_ = 0;
  uint32_t callable_data_count_ = 0;
};

}  // namespace sheen::spirv
