// The built-ins are OpenCL C functions, so a struct goes in or out through a pointer to a copy.
#include "kernel/intel/rays.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "kernel/opencl/function_writer.h"

namespace sheen::kernel::intel {
namespace {

using enum spv::Op;
using opencl::Word;
using spv::StorageClass;

class RayCall {
 public:
  RayCall(opencl::FunctionWriter& function, const ir::Instruction& it, Word& query)
      : function_(function),
        out_(function.out),
        it_(it),
        arguments_(it.operands().subspan(2)),
        name_(function.module.functions[ir::FunctionId{immediate(function.module, it[1])}].name),
        query_type_(pointer_to_opaque(StorageClass::Function, "struct.intel_ray_query_opaque_t")),
        query_(query != 0 ? query : query = function.variable(query_type_)) {}

  Word write() {
    if (name_ == "read_address") return read(argument(0));
    if (name_ == "intel_get_rt_stack") return stack();
    if (name_ == "intel_ray_query_init") return initialise();
    if (function_.module.types[it_.type].kind == ir::TypeKind::Vector) return get_floats();
    pass_query();
    for (const ir::ValueId value : arguments_) {
      const ir::TypeId type = function_.type(value);
      const uint32_t count = function_.module.types[type].count;
      count == 1 ? pass(function_[value], out_.type_of(type)) : store(pass_copy(floats(count)), value, {});
    }
    const Word result = call(name_, out_.type_of(it_.type));
    return it_.type == ir::kVoid ? 0 : result;
  }

 private:
  Word argument(size_t index) { return function_[arguments_[index]]; }

  Word pointer_to_opaque(StorageClass storage, std::string_view name) {
    spirv::OperandList words(name.size() / sizeof(Word) + 1, 0);
    std::memcpy(static_cast<void*>(words.data()), name.data(), name.size());
    return out_.pointer_to(storage, out_.type(OpTypeOpaque, words));
  }

  Word floats(uint32_t count) { return out_.type(OpTypeStruct, spirv::OperandList(count, out_.type_of(ir::kF32))); }

  Word member(Word variable, ir::TypeId type, const SmallVector<uint32_t>& path) {
    spirv::OperandList operands{out_.pointer_to(StorageClass::Function, out_.type_of(type)), variable};
    for (const uint32_t index : path) operands.push_back(out_.u32(index));
    return function_.emit(OpInBoundsAccessChain, operands);
  }

  // A vector fills a struct of floats.
  void store(Word variable, ir::ValueId value, SmallVector<uint32_t> path) {
    const ir::Type type = function_.module.types[function_.type(value)];
    if (type.count > 1) path.push_back(0);
    for (uint32_t i = 0; i < type.count; ++i, ++path.back())
      out_.code.add(OpStore, {member(variable, ir::scalar_type(type.scalar), path), function_.component(value, i)});
  }

  void pass(Word value, Word type) {
    values_.push_back(value);
    types_.push_back(type);
  }
  void pass_query() { pass(function_.emit(OpLoad, {query_type_, query_}), query_type_); }
  // Gives a variable for one side to fill.
  Word pass_copy(Word type) {
    const Word copy = function_.variable(type);
    pass(copy, out_.pointer_to(StorageClass::Function, type));
    return copy;
  }

  Word call(std::string_view name, Word result) {
    spirv::OperandList operands{result, out_.import_function(name, result, std::exchange(types_, {}))};
    operands.append(std::exchange(values_, {}));
    return function_.emit(OpFunctionCall, operands);
  }

  Word read(Word address) {
    const Word pointer = out_.pointer_to(StorageClass::CrossWorkgroup, out_.type_of(kAddress));
    return function_.apply(OpLoad, kAddress, {function_.emit(OpConvertUToPtr, {pointer, address})});
  }

  Word stack() {
    out_.require(spv::Capability::GenericPointer);
    const Word globals =
        call("intel_get_implicit_dispatch_globals", out_.pointer_to(StorageClass::CrossWorkgroup, out_.byte_type()));
    const Word type = pointer_to_opaque(StorageClass::CrossWorkgroup, "struct.rtglobals_t");
    pass(function_.emit(OpBitcast, {type, globals}), type);
    const Word generic = call(name_, out_.pointer_to(StorageClass::Generic, out_.byte_type()));
    const Word global =
        function_.emit(OpGenericCastToPtr, {out_.pointer_to(StorageClass::CrossWorkgroup, out_.byte_type()), generic});
    return function_.apply(OpConvertPtrToU, kAddress, {global});
  }

  // After the scene, the arguments are the fields of intel_ray_desc_t.
  Word initialise() {
    const Word real = out_.type_of(ir::kF32);
    const Word word = out_.type_of(ir::kU32);
    const Word ray = pass_copy(out_.type(OpTypeStruct, {floats(3), floats(3), real, real, word, word}));
    for (uint32_t field = 0; field + 1 < arguments_.size(); ++field) store(ray, arguments_[field + 1], {field});
    static_assert(offsetof(Descriptor, data) == 0);
    const Word scene =
        pointer_to_opaque(StorageClass::CrossWorkgroup, "struct.intel_raytracing_acceleration_structure_opaque_t");
    pass(function_.emit(OpConvertUToPtr, {scene, read(argument(0))}), scene);
    out_.code.add(OpStore, {query_, call(name_, query_type_)});
    // ocloc 22.43 decides whether there is private memory before it puts the query there, and crashes if it had none.
    out_.code.add(OpStore, {function_.variable(word), out_.u32(0), spv::MemoryAccessMask::Volatile});
    return 0;
  }

  // A second argument picks a column of a matrix.
  Word get_floats() {
    constexpr uint32_t kColumns = 4;
    const uint32_t count = function_.module.types[it_.type].count;
    const bool is_column = arguments_.size() == 2;
    const Word copy =
        pass_copy(is_column ? out_.type(OpTypeStruct, spirv::OperandList(kColumns, floats(count))) : floats(count));
    pass_query();
    pass(argument(0), out_.type_of(ir::kU32));
    call(name_, out_.type_of(ir::kVoid));
    Word vector = out_.zero(it_.type);
    for (uint32_t i = 0; i < count; ++i) {
      const Word place = is_column ? member(copy, ir::kF32, {immediate(function_.module, arguments_[1]), i})
                                   : member(copy, ir::kF32, {i});
      vector = function_.apply(OpCompositeInsert, it_.type, {function_.apply(OpLoad, ir::kF32, {place}), vector, i});
    }
    return vector;
  }

  opencl::FunctionWriter& function_;
  opencl::ModuleWriter& out_;
  const ir::Instruction& it_;
  ir::Values arguments_;
  std::string_view name_;
  Word query_type_;
  Word query_;
  spirv::OperandList values_;  // These two are the next call's.
  spirv::OperandList types_;
};

}  // namespace

std::optional<Word> RayDialect::write(opencl::FunctionWriter& function, const ir::Instruction& it) {
  const std::optional<KernelOp> op = kernel_op(function.module, it);
  if (op != KernelOp::Ask && op != KernelOp::Tell) return std::nullopt;
  has_traced_ = true;
  return RayCall(function, it, query_).write();
}

void RayDialect::add_function(opencl::ModuleWriter& /*out*/, Word /*function*/, bool /*is_kernel*/) { query_ = 0; }

}  // namespace sheen::kernel::intel
