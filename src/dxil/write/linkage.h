// What only a library's bitcode has: functions with parameters, and resources as global variables.
//
// A Passed global is a pointer parameter or else an alloca, through which a scalar, vector or matrix that travels by
// value is copied.
#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dxil/resources.h"
#include "dxil/write/symbols.h"

namespace sheen::dxil {

class Linkage {
 public:
  using Value = bitcode::Value;
  using Globals = std::span<const ir::GlobalId>;

  Linkage(const ir::Module& module, Symbols& symbols, bitcode::Module& output);

  bitcode::TypeId function_type(Globals parameters);
  void note_defined(std::string_view symbol, Value function) { callees_.emplace(symbol, function); }
  // Gives the constant by which metadata names it.
  Value declare_resource(const Resource& resource, bitcode::TypeId type);
  // Of the structs that the code has used.
  void annotate_payloads();

  // The rest add to the body that this starts.
  void begin_function(bitcode::Body& body, const ir::Code& code, Globals parameters);
  Value result();  // What `ret` gives, if anything.
  Value element(ir::GlobalId global, bitcode::Operands indices);
  Value hand_over(DxOp op, bitcode::Operands arguments, ir::GlobalId data);
  void call_external(const ir::Instruction& call);
  // A non-uniform index is marked on the instruction that takes it.
  Value handle(const Resource& resource, Value index, bool is_non_uniform);

 private:
  bool is_by_value(ir::GlobalId id) const;
  ir::GlobalId returned(Globals parameters) const;  // The result, if it travels by value.
  bitcode::TypeId memory_type(ir::TypeId id);
  bitcode::TypeId make_memory_type(ir::TypeId id);
  bitcode::TypeId value_type(ir::TypeId id);
  Value add(bitcode::InstructionCode code, std::initializer_list<bitcode::Operand> fields);
  void allocate(ir::GlobalId id);
  Value load_whole(ir::GlobalId id);
  void store_whole(ir::GlobalId id, Value value);
  Value call(std::string_view name, bitcode::TypeId type, bitcode::Operands arguments, bool only_reads = false);
  Value call(DxOp op, bitcode::TypeId overload, bitcode::Operands arguments);

  const ir::Module& module_;
  Symbols& symbols_;
  bitcode::Module& output_;
  Table<ir::TypeId, bitcode::TypeId> memory_types_;
  std::vector<ir::TypeId> payloads_;
  std::unordered_map<std::string_view, Value> callees_;  // By symbol.
  Table<ir::GlobalId, Value> addresses_;                 // A Passed global's is that of the function at hand.
  bitcode::Body* body_ = nullptr;
  std::vector<ir::GlobalId> passed_;
  ir::GlobalId result_;
};

}  // namespace sheen::dxil
