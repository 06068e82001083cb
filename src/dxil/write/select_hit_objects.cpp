// Shader execution reordering.
#include "dxil/write/selector.h"

namespace sheen::dxil {

using ir::ValueId;

ValueId Selector::select_hit_object(const Instruction& instruction) {
  ValueList arguments = scalar_operands(instruction);
  for (ValueId& argument : arguments) {
    // Validators refuse whatever is undefined.
    if (!is_undefined(argument)) continue;
    const TypeId type = builder_.type_of(argument);
    argument = types_[type].kind == ir::TypeKind::HitObject ? call(DxOp::HitObjectNop, type, {}) : module_.zero(type);
  }
  const auto plain = [&](DxOp op) { return call(op, instruction.type, arguments); };
  switch (instruction.op) {
    case Op::HitObjectNop: return plain(DxOp::HitObjectNop);
    case Op::HitObjectMiss: return plain(DxOp::HitObjectMiss);
    case Op::HitObjectTrace: return plain(DxOp::HitObjectTrace);
    case Op::HitObjectFromQuery:
      return plain(arguments.size() == 1 ? DxOp::HitObjectFromQuery : DxOp::HitObjectFromQueryWithAttributes);
    case Op::HitObjectInvoke: return plain(DxOp::HitObjectInvoke);
    case Op::HitObjectAttributes: return plain(DxOp::HitObjectAttributes);
    case Op::HitObjectWithRecord: return plain(DxOp::HitObjectWithRecord);
    case Op::HitObjectRootConstant:
      if (constant(arguments[1]) % 4 != 0)
        return reject(instruction.type, "a root constant's offset must be a multiple of 4");
      return plain(DxOp::HitObjectRootConstant);
    case Op::HitObjectGet: {
      static_assert(static_cast<int>(DxOp::HitObjectRecord) - static_cast<int>(DxOp::HitObjectIsMiss) ==
                    static_cast<int>(ir::HitProperty::Record));
      const auto op = static_cast<DxOp>(static_cast<uint32_t>(DxOp::HitObjectIsMiss) + constant(arguments[1]));
      arguments.pop_back();
      return read_scalars(op, instruction.type, arguments);
    }
    default: return plain(DxOp::ReorderThread);
  }
}

}  // namespace sheen::dxil
