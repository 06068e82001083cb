// LLVM's instruction builder, in fewer words.
#pragma once

#include <llvm-c/Core.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "ir/module.h"
#include "kernel/cpu/machine.h"

namespace sheen::kernel::cpu {

using Value = LLVMValueRef;
using Block = LLVMBasicBlockRef;

class CodeWriter {
 public:
  explicit CodeWriter(LLVMModuleRef module);

  operator LLVMBuilderRef() const { return builder_.get(); }  // NOLINT(google-explicit-constructor): for LLVMBuild*.
  LLVMModuleRef module() const { return module_; }
  LLVMContextRef context() const { return context_; }

  // Types. Where there is a count, one gives a scalar.
  LLVMTypeRef integer_type(uint32_t bits) const { return LLVMIntTypeInContext(context_, bits); }
  LLVMTypeRef pointer_type() const { return LLVMPointerTypeInContext(context_, 0); }
  LLVMTypeRef void_type() const { return LLVMVoidTypeInContext(context_); }
  LLVMTypeRef type(ir::Scalar scalar, uint32_t count) const;
  static uint32_t count_of(Value value);
  static LLVMTypeRef element_of(LLVMTypeRef type);
  // `element`, in the shape of `model`.
  static LLVMTypeRef shaped(LLVMTypeRef element, Value model);

  // Constants, of scalar or vector types.
  static Value integer(LLVMTypeRef type, uint64_t value);
  static Value real(LLVMTypeRef type, double value);
  Value u32(uint64_t value) const { return integer(integer_type(32), value); }
  Value u64(uint64_t value) const { return integer(integer_type(64), value); }

  Value binary(LLVMOpcode op, Value a, Value b) { return LLVMBuildBinOp(*this, op, a, b, ""); }
  Value with(LLVMOpcode op, Value a, uint64_t b) { return binary(op, a, integer(LLVMTypeOf(a), b)); }
  Value cast(LLVMOpcode op, Value a, LLVMTypeRef to) { return LLVMBuildCast(*this, op, a, to, ""); }
  Value compare(LLVMIntPredicate test, Value a, Value b) { return LLVMBuildICmp(*this, test, a, b, ""); }
  Value compare(LLVMRealPredicate test, Value a, Value b) { return LLVMBuildFCmp(*this, test, a, b, ""); }
  Value is_zero(Value a) { return LLVMBuildIsNull(*this, a, ""); }
  Value select(Value condition, Value then, Value otherwise) {
    return LLVMBuildSelect(*this, condition, then, otherwise, "");
  }
  Value resize(Value integers, LLVMTypeRef to) { return LLVMBuildIntCast2(*this, integers, to, 0, ""); }
  Value splat(Value scalar, uint32_t count);
  // `count` components of the two vectors laid end to end, from `first` on. `second` may be null.
  Value slice(Value vector, Value second, uint32_t first, uint32_t count);
  Value mask_bits(Value mask) { return cast(LLVMBitCast, mask, integer_type(count_of(mask))); }

  Value call(Value function, std::initializer_list<Value> arguments);
  Value intrinsic(std::string_view name, std::initializer_list<LLVMTypeRef> overloads,
                  std::initializer_list<Value> arguments);
  // Of an intrinsic whose one overloaded type is its first argument's.
  Value intrinsic(std::string_view name, std::initializer_list<Value> arguments) {
    return intrinsic(name, {LLVMTypeOf(*arguments.begin())}, arguments);
  }
  void annotate(Value instruction, std::string_view kind, std::initializer_list<Value> items) const;
  void add_attribute(Value function, std::string_view name, uint32_t place = ~0U) const;

  Value offset(Value pointer, Value bytes) { return LLVMBuildGEP2(*this, integer_type(8), pointer, &bytes, 1, ""); }
  Value load(LLVMTypeRef type, Value pointer) { return LLVMBuildLoad2(*this, type, pointer, ""); }
  Value store(Value pointer, Value value) { return LLVMBuildStore(*this, value, pointer); }
  // On the stack, once for the whole function.
  Value variable(LLVMTypeRef type);
  Value read(Value variable) { return load(LLVMGetAllocatedType(variable), variable); }

  void begin_function(Value function);
  Block new_block() const { return LLVMCreateBasicBlockInContext(context_, ""); }
  Block current_block() const { return LLVMGetInsertBlock(*this); }
  // Puts a new block after the others, and writes there.
  void begin(Block block);
  void resume(Block block) { LLVMPositionBuilderAtEnd(*this, block); }
  void jump(Block target) { LLVMBuildBr(*this, target); }
  void branch(Value condition, Block then, Block otherwise) { LLVMBuildCondBr(*this, condition, then, otherwise); }
  void branch_mostly(Value condition, Block usual, Block rare);

 private:
  LLVMModuleRef module_;
  LLVMContextRef context_;
  Owned<LLVMBuilderRef, LLVMDisposeBuilder> builder_;
  Value function_ = nullptr;
};

}  // namespace sheen::kernel::cpu
