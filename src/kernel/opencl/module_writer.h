// What all of a kernel's functions share: types, constants, variables and imports, each declared at its first use.
#pragma once

#include <string>
#include <vector>

#include "kernel/opencl/write.h"
#include "spirv/binary/module_builder.h"

namespace sheen::kernel::opencl {

class ModuleWriter : public spirv::ModuleBuilder {
 public:
  ModuleWriter(ir::Module& source, const Program& lowered, Dialect& spoken);

  void require(spv::Capability capability);
  void require(std::string_view extension);

  // Of void, a scalar, a vector or a flat array.
  Word type_of(ir::TypeId id);
  Word byte_type();
  Word pointer_to(spv::StorageClass storage, Word pointee) { return pointer_type(storage, pointee, 0); }
  Word function_type(Word result, spirv::Operands parameters);
  // An undefined value is zero, so that no guard can be talked out of its job.
  Word constant_of(ir::ValueId value);
  Word integer(ir::TypeId id, int64_t value) { return constant_of(module.integer(id, value)); }
  Word real(ir::TypeId id, double value) { return constant_of(module.real(id, value)); }
  Word zero(ir::TypeId id) { return constant_of(module.zero(id)); }

  // Each of these gives a variable.
  Word built_in(spv::BuiltIn which, ir::TypeId id);
  Word shared_memory();
  Word tables();
  Word text(std::string_view characters);

  Word library() { return import(library_, "OpenCL.std"); }
  // The name decides the signature.
  Word import_function(std::string_view symbol, Word result, spirv::Operands parameters);
  void link(Word function, std::string_view symbol, spv::LinkageType linkage);

  // A work-item's own memory is a struct, which its kernel passes to each routine. It holds the Private globals, and
  // last the frame. Zero if there is none.
  Word state_type() const { return state_type_; }
  uint32_t member_of(ir::GlobalId global) const { return members_[global]; }
  std::span<const ir::TypeId> state_members() const { return member_types_; }

  Word function(ir::FunctionId id);
  // Gives nothing if something is too long.
  std::vector<Word> finish(Word kernel);

  ir::Module& module;
  const Program& program;
  Dialect& dialect;

 private:
  void lay_out_state();
  Word scalar_type(ir::Scalar scalar);
  Word variable(spv::StorageClass storage, Word pointee, Word initializer, uint32_t alignment);

  SmallVector<spv::Capability, 16> capabilities_;
  SmallVector<std::string_view, 2> extensions_;
  std::vector<Word> types_;      // By TypeId.
  std::vector<Word> constants_;  // By ValueId.
  std::vector<std::pair<spv::BuiltIn, Word>> built_ins_;
  std::vector<std::pair<std::string, Word>> imported_;
  Table<ir::FunctionId, Word> functions_;
  Table<ir::GlobalId, uint32_t> members_;
  std::vector<ir::TypeId> member_types_;
  Word state_type_ = 0;
  Word library_ = 0;
  Word shared_ = 0;
  Word tables_ = 0;
};

}  // namespace sheen::kernel::opencl
