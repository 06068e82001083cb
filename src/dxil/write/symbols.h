// The bitcode's types, constants, globals and dx.op declarations. Each is made on first use, since validators refuse
// unused ones.
#pragma once

#include <array>
#include <vector>

#include "dxil/bitcode/module.h"
#include "dxil/ops.h"
#include "dxil/write/overload.h"
#include "ir/module.h"

namespace sheen::dxil {

bitcode::TypeId scalar_type(bitcode::Module& output, ir::Scalar scalar);

class Symbols {
 public:
  struct Callee {
    bitcode::Value function;
    bitcode::TypeId type;
  };

  Symbols(const ir::Module& module, bitcode::Module& output);

  bitcode::TypeId type(ir::TypeId id) { return types_[id] ? types_[id] : types_[id] = make_type(id); }
  bitcode::Value constant(ir::ValueId id) {
    bitcode::Value& known = constants_[id.index - ir::kConstantBit];
    return known ? known : known = make_constant(id);
  }
  bitcode::Value opcode(DxOp op);
  // `result` is the type of a signature's `R`, `S` or `U`.
  Callee callee(DxOp op, ir::Scalar overload, ir::TypeId result = ir::kVoid);
  Callee vector_callee(DxOp op, ir::TypeId overload, ir::TypeId result);
  // The type of a letter of a signature that does not depend on the overload.
  bitcode::TypeId fixed_type(char letter);

  static uint32_t address_space(ir::Space space) {
    return space == ir::Space::Workgroup ? 3 : space == ir::Space::Record ? 6 : 0;
  }
  uint32_t alignment(ir::TypeId type) const;

 private:
  Callee& callee_slot(DxOp op, ir::Scalar overload, ir::TypeId pointer);
  struct VectorCallee {
    size_t row;
    bitcode::TypeId overload;
    Callee callee;
  };

  Callee declare(const DxOpInfo& facts, ir::TypeId overload, ir::TypeId result);
  bitcode::TypeId make_type(ir::TypeId id);
  bitcode::Value make_constant(ir::ValueId id);
  bitcode::Value make_global(const ir::Global& global);
  uint64_t bits_of(ir::ValueId scalar) const;

  const ir::Module& module_;
  bitcode::Module& output_;
  Table<ir::TypeId, bitcode::TypeId> types_;
  std::vector<bitcode::Value> constants_;
  std::array<bitcode::TypeId, 'z' + 1> fixed_types_;
  std::array<bitcode::Value, op_table::kRowCount> opcodes_;
  std::array<std::array<Callee, std::size(kOverloads)>, op_table::kRowCount> callees_;
  std::vector<VectorCallee> vector_callees_;
  // Those whose overload is a struct.
  struct StructCallee {
    DxOp op;
    ir::TypeId pointer;
    Callee callee;
  };
  std::vector<StructCallee> struct_callees_;
};

}  // namespace sheen::dxil
