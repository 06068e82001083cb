#include "dxil/write/statistics.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "dxil/bitcode/sizes.h"

namespace sheen::dxil {
namespace {

// As kStatisticNames.
enum class Count : uint8_t {
  LocalBytes,
  LocalAccesses,
  StaticBytes,
  StaticAccesses,
  SharedBytes,
  SharedAccesses,
  Atomics,
  Barriers,
  Branches,
  Floats,
  Cuts,
  Emits,
  All,
  Ints,
  InputLoads,
  OutputStores,
  Biased,
  Compared,
  Gradients,
  Loads,
  Samples,
  Stores,
  Uints,
};

struct CountedOpcodes {
  Count count;
  uint16_t first;
  uint16_t last = 0;  // If there are several.
};

constexpr auto kCountsOfOpcode = [] {
  using enum Count;
  // clang-format off
  constexpr CountedOpcodes kRuns[] = {
      {Atomics, 70}, {Atomics, 78, 79}, {Barriers, 80}, {Barriers, 244, 246},
      {Floats, 6, 29}, {Floats, 35, 36}, {Floats, 47}, {Floats, 54, 56}, {Floats, 162}, {Floats, 311},
      {Ints, 37, 38}, {Ints, 41}, {Ints, 48}, {Ints, 51}, {Ints, 163}, {Ints, 309, 310},
      {Uints, 30, 34}, {Uints, 39, 40}, {Uints, 42, 45}, {Uints, 49, 50}, {Uints, 52, 53}, {Uints, 164}, {Uints, 309, 310},
      {Cuts, 98, 99}, {Emits, 97}, {Emits, 99},
      {InputLoads, 4}, {InputLoads, 103, 104}, {OutputStores, 5}, {OutputStores, 106}, {OutputStores, 171, 172},
      {Samples, 60}, {Samples, 62}, {Samples, 73}, {Samples, 223}, {Biased, 61}, {Gradients, 63},
      {Compared, 64, 65}, {Compared, 74}, {Compared, 224}, {Compared, 254, 255},
      {Loads, 66}, {Loads, 68}, {Loads, 139}, {Loads, 303},
      {Stores, 67}, {Stores, 69}, {Stores, 140}, {Stores, 174, 177}, {Stores, 225}, {Stores, 304}};
  // clang-format on
  std::array<uint32_t, 312> masks{};
  for (const CountedOpcodes& run : kRuns) {
    for (size_t opcode = run.first; opcode <= std::max(run.first, run.last); ++opcode)
      masks[opcode] |= 1U << static_cast<uint32_t>(run.count);
  }
  return masks;
}();

class InstructionCounter {
 public:
  explicit InstructionCounter(const bitcode::Module& program) : program_(program), sizes_(program) {}

  Statistics run() {
    for (const bitcode::Variable& variable : program_.variables) {
      const bool is_shared = variable.address_space == bitcode::kGroupSharedSpace;
      const bool is_counted = is_shared || (!variable.is_constant && variable.linkage == bitcode::Linkage::Internal);
      variables_.push_back(is_counted ? add_memory(variable.type, is_shared ? Count::SharedBytes : Count::StaticBytes)
                                      : Known{});
    }
    for (const bitcode::Function& function : program_.functions) {
      const bitcode::Body& body = function.body;
      add(Count::All, static_cast<uint32_t>(body.instructions.size()));
      locals_.clear();
      locals_.reserve(body.value_count);
      for (const bitcode::Operand type : program_.types[function.type].operands.subspan(2)) locals_.push_back(of(type));
      const bitcode::Operand* operands = body.operands.data();
      for (const bitcode::Instruction& instruction : body.instructions) {
        const Known result = visit(instruction.code, {operands, instruction.operand_count});
        if (instruction.gives_value) locals_.push_back(result);
        operands += instruction.operand_count;
      }
    }
    return counts_;
  }

 private:
  // Of a value, as much as counting needs.
  struct Known {
    bitcode::TypeId type;
    std::optional<Count> accesses;  // Of a pointer into an array.
  };

  static Known of(bitcode::Operand type) { return {{type.index()}}; }
  void add(Count count, uint32_t amount = 1) { counts_[static_cast<size_t>(count)] += amount; }

  Known add_memory(bitcode::TypeId type, Count bytes) {
    if (program_.types[type].code != bitcode::TypeCode::Array) return {};
    add(bytes, sizes_[type].size);
    return {{}, static_cast<Count>(static_cast<uint32_t>(bytes) + 1)};
  }

  Known known(bitcode::Value value) const {
    using enum bitcode::Value::Kind;
    if (value.kind() == Local) return locals_[value.index()];
    if (value.kind() == Variable) return variables_[value.index()];
    if (value.kind() != Constant) return {};
    const bitcode::Constant& constant = program_.constants[value.index()];
    const bool is_address = constant.code != bitcode::ConstantCode::Aggregate && constant.operands.size() > 2;
    return is_address ? known(constant.operands[2]) : Known{constant.type};
  }

  Known part(Known whole, uint32_t index) const {
    if (!whole.type) return {};
    const bitcode::Type& type = program_.types[whole.type];
    const bool is_list = type.code == bitcode::TypeCode::Array || type.code == bitcode::TypeCode::Vector;
    return of(type.operands[is_list ? 1 : 1 + index]);
  }

  bool is_float(Known value) const {
    using enum bitcode::TypeCode;
    const bitcode::TypeCode code = value.type ? program_.types[value.type].code : Integer;
    return code == Vector ? is_float(part(value, 0)) : code == Half || code == Float || code == Double;
  }

  void add_call(bitcode::Operands operands) {
    if (!program_.functions[operands[3].index()].name.starts_with("dx.op.")) return;
    const uint64_t opcode = program_.constants[operands[4].index()].bits;
    for (uint32_t mask = opcode < kCountsOfOpcode.size() ? kCountsOfOpcode[opcode] : 0; mask != 0; mask &= mask - 1) {
      ++counts_[std::countr_zero(mask)];
    }
  }

  Known visit(bitcode::InstructionCode code, bitcode::Operands operands) {
    using enum bitcode::InstructionCode;
    using enum Count;
    // By BinaryCode, and by CastCode.
    static constexpr Count kOfBinary[] = {Ints,  Ints,  Ints, Uints, Ints,  Uints, Ints,
                                          Uints, Uints, Ints, Uints, Uints, Uints};
    static constexpr Count kOfCast[] = {Ints, Uints, Ints, Floats, Floats, Floats, Floats, Floats, Floats};
    switch (code) {
      case Binary: add(is_float(known(operands[0])) ? Floats : kOfBinary[operands[2].index()]); [[fallthrough]];
      case Select:
      case Shuffle:
      case InsertElement:
      case InsertValue: return known(operands[0]);
      case Compare: add(is_float(known(operands[0])) ? Floats : Ints); return {};
      case Cast:
        if (operands[2].index() < std::size(kOfCast)) add(kOfCast[operands[2].index()]);
        return {of(operands[1]).type, known(operands[0]).accesses};
      case ExtractElement: return part(known(operands[0]), 0);
      case ExtractValue: return part(known(operands[0]), operands[1].index());
      case Phi: return of(operands[0]);
      case Branch: add(Branches, operands.size() > 1 ? 1 : 0); return {};
      case Allocate: return add_memory(of(operands[0]).type, LocalBytes);
      case Element: return known(operands[2]);
      case Load:
      case Store:
        if (const std::optional<Count> accesses = known(operands[0]).accesses) add(*accesses);
        return code == Load ? of(operands[1]) : Known{};
      case Atomic:
      case CompareExchange: add(Atomics); return {};
      case Call: add_call(operands); return of(program_.types[of(operands[2]).type].operands[1]);
      default: return {};
    }
  }

  const bitcode::Module& program_;
  bitcode::Sizes sizes_;
  std::vector<Known> variables_;
  std::vector<Known> locals_;
  Statistics counts_{};
};

}  // namespace

Statistics count_instructions(const bitcode::Module& program) { return InstructionCounter(program).run(); }

}  // namespace sheen::dxil
