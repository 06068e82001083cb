// Declares the module's variables, each on first use.
#pragma once

#include <span>
#include <vector>

#include "ir/module.h"
#include "spirv/binary/assembler.h"
#include "spirv/emit/types.h"
#include "spirv/interface/bindings.h"
#include "spirv/interface/varyings.h"

namespace sheen::spirv {

struct Variable {
  Word id = 0;
  spv::StorageClass storage = spv::StorageClass::Private;
  Packing packing = Packing::Hidden;
  Word descriptor_type = 0;  // A resource's, inside its arrays: an opaque type or a block.
  Word image_type = 0;       // Differs from that in a combined image and sampler.
  Word counter = 0;
};

class VariableWriter {
 public:
  VariableWriter(Context& context, Assembler& out, TypeWriter& types, const Varyings& varyings);

  const Variable& of(ir::GlobalId global) { return variables_[global].id != 0 ? variables_[global] : declare(global); }
  Word counter_of(ir::GlobalId buffer);

  // Declares what the interface has even if it is unused, and binds the resources. Gives OpEntryPoint's list.
  OperandList finish(std::span<const DerivedResource> derived);

 private:
  const Variable& declare(ir::GlobalId id);
  Word add_variable(spv::StorageClass storage, Word type, Word initializer = 0);
  Word in_arrays(Word element, ir::TypeId type);
  void declare_varying(ir::GlobalId id, Variable& variable);
  void declare_resource(const ir::Global& global, Variable& variable);
  void declare_unused(std::span<const DerivedResource> derived);
  void bind(ir::GlobalId id, const ResourceBinding& binding);
  void check_combined_samplers(const Table<ir::GlobalId, ResourceBinding>& bindings) const;
  void decorate_string(Word id, spv::Decoration decoration, std::string_view text);

  Context& context_;
  const ir::Module& module_;
  Assembler& out_;
  TypeWriter& types_;
  const Varyings& varyings_;
  Table<ir::GlobalId, Variable> variables_;
  std::vector<ir::GlobalId> counted_;
  OperandList interface_;
};

}  // namespace sheen::spirv
