#include "kernel/cpu/code_writer.h"

#include "base/small_vector.h"

namespace sheen::kernel::cpu {
namespace {

bool is_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

Value repeated(Value scalar, LLVMTypeRef type) {
  if (!is_vector(type)) return scalar;
  SmallVector<Value, 64> items(LLVMGetVectorSize(type), scalar);
  return LLVMConstVector(items.data(), items.size());
}

}  // namespace

CodeWriter::CodeWriter(LLVMModuleRef module)
    : module_(module), context_(LLVMGetModuleContext(module)), builder_(LLVMCreateBuilderInContext(context_)) {}

LLVMTypeRef CodeWriter::type(ir::Scalar scalar, uint32_t count) const {
  const ir::ScalarInfo& info = ir::info(scalar);
  LLVMTypeRef element = !info.is_float    ? integer_type(scalar == ir::Scalar::Bool ? 1 : info.bits)
                        : info.bits == 16 ? LLVMHalfTypeInContext(context_)
                        : info.bits == 32 ? LLVMFloatTypeInContext(context_)
                                          : LLVMDoubleTypeInContext(context_);
  return count == 1 ? element : LLVMVectorType(element, count);
}

uint32_t CodeWriter::count_of(Value value) {
  return is_vector(LLVMTypeOf(value)) ? LLVMGetVectorSize(LLVMTypeOf(value)) : 1;
}

LLVMTypeRef CodeWriter::element_of(LLVMTypeRef type) { return is_vector(type) ? LLVMGetElementType(type) : type; }

LLVMTypeRef CodeWriter::shaped(LLVMTypeRef element, Value model) {
  return count_of(model) == 1 ? element : LLVMVectorType(element, count_of(model));
}

Value CodeWriter::integer(LLVMTypeRef type, uint64_t value) {
  return repeated(LLVMConstInt(element_of(type), value, 0), type);
}

Value CodeWriter::real(LLVMTypeRef type, double value) {
  return repeated(LLVMConstReal(element_of(type), value), type);
}

Value CodeWriter::splat(Value scalar, uint32_t count) {
  Value poison = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
  Value first = LLVMBuildInsertElement(*this, poison, scalar, u32(0), "");
  return LLVMBuildShuffleVector(*this, first, poison, LLVMConstNull(type(ir::Scalar::U32, count)), "");
}

Value CodeWriter::slice(Value vector, Value second, uint32_t first, uint32_t count) {
  SmallVector<Value, 64> indices;
  for (uint32_t i = 0; i < count; ++i) indices.push_back(u32(first + i));
  return LLVMBuildShuffleVector(*this, vector, second != nullptr ? second : LLVMGetPoison(LLVMTypeOf(vector)),
                                LLVMConstVector(indices.data(), count), "");
}

Value CodeWriter::call(Value function, std::initializer_list<Value> arguments) {
  SmallVector<Value> values(arguments);
  return LLVMBuildCall2(*this, LLVMGlobalGetValueType(function), function, values.data(), values.size(), "");
}

Value CodeWriter::intrinsic(std::string_view name, std::initializer_list<LLVMTypeRef> overloads,
                            std::initializer_list<Value> arguments) {
  SmallVector<LLVMTypeRef> types(overloads);
  const unsigned id = LLVMLookupIntrinsicID(name.data(), name.size());
  return call(LLVMGetIntrinsicDeclaration(module_, id, types.data(), types.size()), arguments);
}

void CodeWriter::annotate(Value instruction, std::string_view kind, std::initializer_list<Value> items) const {
  SmallVector<Value> values(items);
  LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context_, kind.data(), kind.size()),
                  LLVMMDNodeInContext(context_, values.data(), values.size()));
}

void CodeWriter::branch_mostly(Value condition, Block usual, Block rare) {
  constexpr std::string_view kName = "branch_weights";
  annotate(LLVMBuildCondBr(*this, condition, usual, rare), "prof",
           {LLVMMDStringInContext(context_, kName.data(), kName.size()), u32(1000), u32(1)});
}

void CodeWriter::add_attribute(Value function, std::string_view name, uint32_t place) const {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name.data(), name.size());
  LLVMAddAttributeAtIndex(function, place, LLVMCreateEnumAttribute(context_, kind, 0));
}

Value CodeWriter::variable(LLVMTypeRef type) {
  Block current = current_block();
  Block entry = LLVMGetEntryBasicBlock(function_);
  LLVMPositionBuilder(*this, entry, LLVMGetFirstInstruction(entry));
  Value variable = LLVMBuildAlloca(*this, type, "");
  resume(current);
  return variable;
}

void CodeWriter::begin_function(Value function) {
  function_ = function;
  begin(new_block());
}

void CodeWriter::begin(Block block) {
  LLVMAppendExistingBasicBlock(function_, block);
  resume(block);
}

}  // namespace sheen::kernel::cpu
