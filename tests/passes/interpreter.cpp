#include "interpreter.h"

#include <stdexcept>
#include <vector>

#include "base/format.h"
#include "ir/evaluate.h"

namespace sheen::testing {
namespace {

using namespace ir;

// A constant of the module, or else a pointer.
struct Value {
  ValueId constant;
  uint32_t cell = 0;
  std::vector<uint32_t> path;
};

class Interpreter {
 public:
  Interpreter(Module& module, uint32_t seed) : module_(module), seed_(seed) {
    for (const Global& global : module.globals) {
      cells_.push_back(global.space == Space::Input ? input(global.type)
                       : global.initializer         ? global.initializer
                                                    : module.undefined(global.type));
    }
  }

  std::string run() {
    call(module_.entry_points[0].function, {});
    return printed_;
  }

 private:
  struct Frame {
    const Code& code;
    std::vector<Value> values;
  };

  ValueId input(TypeId id) {
    const Type type = module_.types[id];
    if (type.kind == TypeKind::Scalar) return module_.integer(id, (seed_ = seed_ * 1103515245 + 12345) >> 16 & 7);
    std::vector<ValueId> parts;
    for (uint32_t i = 0; i < type.count; ++i) parts.push_back(input(module_.types.part(id, i)));
    return module_.composite(id, parts);
  }

  ValueId part(ValueId whole, uint32_t index) {
    const Instruction definition = module_.constant_definition(whole);
    if (index >= module_.types[definition.type].count) throw std::runtime_error("an index is out of bounds");
    if (definition.op == Op::Construct) return definition[index];
    const TypeId type = module_.types.part(definition.type, index);
    return definition.op == Op::Zero ? module_.zero(type) : module_.undefined(type);
  }

  ValueId with_part(ValueId whole, std::span<const uint32_t> path, ValueId value) {
    if (path.empty()) return value;
    const TypeId type = module_.constant_definition(whole).type;
    std::vector<ValueId> parts;
    for (uint32_t i = 0; i < module_.types[type].count; ++i) parts.push_back(part(whole, i));
    parts.at(path[0]) = with_part(parts.at(path[0]), path.subspan(1), value);
    return module_.composite(type, parts);
  }

  uint32_t number(const Value& value) const { return static_cast<uint32_t>(module_.bits(value.constant).value()); }

  void print(ValueId value) {
    const Instruction definition = module_.constant_definition(value);
    if (definition.op == Op::Construct) {
      for (const ValueId component : definition.operands()) print(component);
    } else {
      printed_ += definition.op == Op::Constant ? format("{} ", module_.bits(value).value()) : "undef ";
    }
  }

  Value operate(const Instruction& it, std::vector<Value> operands) {
    std::vector<ValueId> constants;
    for (const Value& operand : operands) constants.push_back(operand.constant);
    switch (it.op) {
      case Op::Nop: return {};
      case Op::Call: return call(FunctionId{number(operands[0])}, {operands.begin() + 1, operands.end()});
      case Op::Construct: return {module_.composite(it.type, constants)};
      case Op::Extract: return {part(constants[0], number(operands[1]))};
      case Op::Variable:
        cells_.push_back(module_.undefined(module_.types[it.type].element));
        return {{}, static_cast<uint32_t>(cells_.size() - 1)};
      case Op::Access: operands[0].path.push_back(number(operands[1])); return operands[0];
      case Op::Load: {
        ValueId value = cells_[operands[0].cell];
        for (const uint32_t index : operands[0].path) value = part(value, index);
        return {value};
      }
      case Op::Store:
        cells_[operands[0].cell] = with_part(cells_[operands[0].cell], operands[0].path, constants[1]);
        return {};
      case Op::Print: print(constants[1]); return {};
      default:
        if (const ValueId value = evaluate(module_, it.op, it.type, constants)) return {value};
        throw std::runtime_error(format("cannot interpret '{}'", info(it.op).name));
    }
  }

  std::vector<Value> operands_of(const Frame& frame, const Instruction& it) const {
    std::vector<Value> operands;
    for (const ValueId operand : it.operands()) {
      const GlobalId global = module_.global_of(operand);
      operands.push_back(is_local(operand) ? frame.values[operand.index] : Value{operand, global.index});
    }
    return operands;
  }

  // The next `else`, `case` or `end` of the region that `id` opens or divides.
  static ValueId next_bracket(const Code& code, ValueId id) {
    for (int depth = 0;;) {
      const Op op = code[ValueId{++id.index}].op;
      if (depth == 0 && (op == Op::Else || op == Op::Case || op == Op::End)) return id;
      depth += has_trait(op, Trait::Opens) ? 1 : op == Op::End ? -1 : 0;
    }
  }

  static ValueId chosen_case(const Code& code, ValueId id, ValueId selector) {
    ValueId otherwise;
    while (code[id = next_bracket(code, id)].op == Op::Case) {
      if (code[id].count == 0) otherwise = id;
      for (const ValueId constant : code[id].operands()) {
        if (constant == selector) return id;
      }
    }
    return otherwise;
  }

  // Gives the parameters or results after `id` all but the first of `operands`, and returns the last of them.
  static ValueId carry(Frame& frame, ValueId id, const std::vector<Value>& operands) {
    for (size_t i = 1; i < operands.size(); ++i) frame.values[++id.index] = operands[i];
    return id;
  }

  Value call(FunctionId function, std::vector<Value> arguments) {
    const Code& code = module_.functions[function].code;
    ValueId id{static_cast<uint32_t>(arguments.size())};
    Frame frame{code, std::move(arguments)};
    frame.values.resize(code.size());
    for (;; ++id.index) {
      const Instruction& it = code[id];
      const std::vector<Value> operands = operands_of(frame, it);
      switch (it.op) {
        case Op::Block: break;
        case Op::If: id = number(operands[0]) != 0 ? id : next_bracket(code, id); break;
        case Op::Switch: id = chosen_case(code, id, operands[0].constant); break;
        case Op::Loop: id = carry(frame, id, operands); break;
        case Op::Continue: id = carry(frame, it[0], operands); break;
        case Op::Break:
          for (id = it[0]; code[id].op != Op::End;) id = next_bracket(code, id);
          id = carry(frame, id, operands);
          break;
        case Op::Return: return operands.empty() ? Value{} : operands[0];
        default: frame.values[id.index] = operate(it, operands);
      }
    }
  }

  Module& module_;
  uint32_t seed_;
  std::vector<ValueId> cells_;  // The globals, then each variable that has been reached.
  std::string printed_;
};

}  // namespace

std::string interpret(Module& module, uint32_t seed) { return Interpreter(module, seed).run(); }

}  // namespace sheen::testing
