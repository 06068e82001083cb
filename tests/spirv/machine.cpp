#include "machine.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/format.h"
#include "spirv/binary/enumerants.h"

namespace sheen::testing {
namespace {

using enum spv::Op;
using Words = std::span<const uint32_t>;
using Value = std::vector<uint32_t>;  // Its scalars, or an address.

constexpr uint32_t kUndefined = 0x5eadbeef;

float real(uint32_t bits) { return std::bit_cast<float>(bits); }
uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }
uint32_t truth(bool value) { return value ? 1 : 0; }

uint32_t shift_count(uint32_t count) {
  if (count >= 32) throw std::runtime_error("a shift by the width or more");
  return count;
}

uint32_t core(spv::Op op, uint32_t a, uint32_t b, uint32_t c) {
  const int64_t x = static_cast<int32_t>(a);
  const int64_t y = static_cast<int32_t>(b);
  switch (op) {
    case OpIAdd: return a + b;
    case OpISub: return a - b;
    case OpIMul: return a * b;
    case OpUDiv: return b == 0 ? UINT32_MAX : a / b;
    case OpUMod: return b == 0 ? UINT32_MAX : a % b;
    case OpSDiv: return b == 0 ? UINT32_MAX : static_cast<uint32_t>(x / y);
    case OpSRem: return b == 0 ? UINT32_MAX : static_cast<uint32_t>(x % y);
    case OpBitwiseAnd:
    case OpLogicalAnd: return a & b;
    case OpBitwiseOr:
    case OpLogicalOr: return a | b;
    case OpBitwiseXor: return a ^ b;
    case OpNot: return ~a;
    case OpLogicalNot: return a ^ 1;
    case OpShiftLeftLogical: return a << shift_count(b);
    case OpShiftRightLogical: return a >> shift_count(b);
    case OpShiftRightArithmetic: return static_cast<uint32_t>(x >> shift_count(b));
    case OpIEqual:
    case OpLogicalEqual: return truth(a == b);
    case OpINotEqual:
    case OpLogicalNotEqual: return truth(a != b);
    case OpULessThan: return truth(a < b);
    case OpULessThanEqual: return truth(a <= b);
    case OpSLessThan: return truth(x < y);
    case OpSLessThanEqual: return truth(x <= y);
    case OpSelect: return a != 0 ? b : c;
    case OpFAdd: return bits(real(a) + real(b));
    case OpFSub: return bits(real(a) - real(b));
    case OpFMul: return bits(real(a) * real(b));
    case OpFNegate: return bits(-real(a));
    case OpFOrdEqual: return truth(real(a) == real(b));
    case OpFUnordNotEqual: return truth(real(a) != real(b));
    case OpFOrdLessThan: return truth(real(a) < real(b));
    case OpFOrdLessThanEqual: return truth(real(a) <= real(b));
    case OpConvertUToF: return bits(static_cast<float>(a));
    case OpConvertFToS: return static_cast<uint32_t>(static_cast<int32_t>(real(a)));
    default: throw std::runtime_error(format("cannot run opcode {}", static_cast<uint32_t>(op)));
  }
}

uint32_t glsl(uint32_t op, uint32_t a, uint32_t b, uint32_t c) {
  const bool is_less = static_cast<int32_t>(a) < static_cast<int32_t>(b);
  switch (op) {
    case GLSLstd450UMin: return std::min(a, b);
    case GLSLstd450UMax: return std::max(a, b);
    case GLSLstd450SMin: return is_less ? a : b;
    case GLSLstd450SMax: return is_less ? b : a;
    case GLSLstd450FAbs: return bits(std::fabs(real(a)));
    case GLSLstd450NMin: return bits(std::fmin(real(a), real(b)));
    case GLSLstd450NMax: return bits(std::fmax(real(a), real(b)));
    case GLSLstd450NClamp: return bits(std::clamp(real(a), real(b), real(c)));
    case GLSLstd450Fma: return bits(real(a) * real(b) + real(c));
    default: throw std::runtime_error(format("cannot run GLSL instruction {}", op));
  }
}

class Machine {
 public:
  Machine(Words module, uint32_t seed) : module_(module), seed_(seed), ids_(module[3]) {}

  std::string run() {
    constexpr uint32_t kHeaderSize = 5;
    uint32_t at = kHeaderSize;
    for (; op_at(at) != OpFunction; at += size_at(at)) declare(op_at(at), operands_at(at));
    const uint32_t entry = operands_at(at + size_at(at))[0];
    for (; at < module_.size(); at += size_at(at)) {
      if (op_at(at) == OpLabel) ids_[operands_at(at)[0]].position = at + size_at(at);
    }
    for (uint32_t from = 0, label = entry; label != 0;) from = std::exchange(label, run_block(label, from));
    return printed_;
  }

 private:
  struct Id {
    Value value;
    uint32_t type = 0;
    uint32_t size = 1;            // A type's, in scalars.
    std::vector<uint32_t> parts;  // A composite type's, or a pointer's one.
    uint32_t position = 0;        // A label's.
    bool prints = false;          // An instruction set's.
  };

  spv::Op op_at(uint32_t at) const { return static_cast<spv::Op>(module_[at] & spv::OpCodeMask); }
  uint32_t size_at(uint32_t at) const { return module_[at] >> spv::WordCountShift; }
  Words operands_at(uint32_t at) const { return module_.subspan(at + 1, size_at(at) - 1); }
  const Value& value(uint32_t id) const { return ids_[id].value; }

  void declare_composite(uint32_t id, std::vector<uint32_t> parts) {
    ids_[id].size = 0;
    for (const uint32_t part : parts) ids_[id].size += ids_[part].size;
    ids_[id].parts = std::move(parts);
  }

  void declare(spv::Op op, Words in) {
    switch (op) {
      case OpExtInstImport: ids_[in[0]].prints = (in[1] & 0xff) == 'N'; break;
      case OpTypeVector: declare_composite(in[0], Value(in[2], in[1])); break;
      case OpTypeArray: declare_composite(in[0], Value(value(in[2])[0], in[1])); break;
      case OpTypeStruct: declare_composite(in[0], Value(in.begin() + 1, in.end())); break;
      case OpTypePointer: ids_[in[0]].parts = {in[2]}; break;
      default:
        if (op == OpUndef || op == OpVariable || (op >= OpConstantTrue && op <= OpConstantNull)) execute(op, in);
    }
  }

  // Gives the next block's label, or zero.
  uint32_t run_block(uint32_t label, uint32_t from) {
    uint32_t at = ids_[label].position;
    std::vector<std::pair<Words, Value>> phis;
    for (; op_at(at) == OpPhi; at += size_at(at)) {
      const Words in = operands_at(at);
      for (size_t i = 2; i < in.size(); i += 2) {
        if (in[i + 1] == from) phis.emplace_back(in, value(in[i]));
      }
    }
    for (const auto& [in, arrived] : phis) ids_[in[1]] = {arrived, in[0]};
    for (;; at += size_at(at)) {
      const Words in = operands_at(at);
      switch (op_at(at)) {
        case OpSelectionMerge:
        case OpLoopMerge: break;
        case OpReturn: return 0;
        case OpUnreachable: throw std::runtime_error("reached OpUnreachable");
        case OpBranch: return in[0];
        case OpBranchConditional: return value(in[0])[0] != 0 ? in[1] : in[2];
        case OpSwitch:
          for (size_t i = 2; i < in.size(); i += 2) {
            if (in[i] == value(in[0])[0]) return in[i + 1];
          }
          return in[1];
        case OpStore: std::ranges::copy(value(in[1]), memory_.begin() + value(in[0])[0]); break;
        default: execute(op_at(at), in);
      }
    }
  }

  void execute(spv::Op op, Words in) { ids_[in[1]] = {result_of(op, ids_[in[0]], in.subspan(2)), in[0]}; }

  // Steps `type` into one of its parts, and gives the part's first scalar.
  uint32_t enter(uint32_t& type, uint32_t index) const {
    const std::vector<uint32_t>& parts = ids_[type].parts;
    type = parts.at(index);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < index; ++i) offset += ids_[parts[i]].size;
    return offset;
  }

  Value allocate(uint32_t size, Words in) {
    const auto address = static_cast<uint32_t>(memory_.size());
    for (uint32_t i = 0; i < size; ++i) {
      const bool is_input = in[0] == static_cast<uint32_t>(spv::StorageClass::Input);
      memory_.push_back(is_input        ? (seed_ = seed_ * 1103515245 + 12345) >> 16 & 7
                        : in.size() > 1 ? value(in[1])[i]
                                        : kUndefined);
    }
    return {address};
  }

  Value concatenate(Words ids) const {
    Value all;
    for (const uint32_t id : ids) all.insert(all.end(), value(id).begin(), value(id).end());
    return all;
  }

  template <class Operation>
  Value each_component(uint32_t size, Words in, Operation operation) const {
    Value result;
    for (uint32_t i = 0; i < size; ++i) {
      const auto operand = [&](size_t n) {
        return n < in.size() ? value(in[n]).at(value(in[n]).size() == 1 ? 0 : i) : 0;
      };
      result.push_back(operation(operand(0), operand(1), operand(2)));
    }
    return result;
  }

  Value result_of(spv::Op op, const Id& type, Words in) {
    Value result;
    switch (op) {
      case OpUndef: result.assign(type.size, kUndefined); return result;
      case OpConstantNull:
      case OpConstantFalse: result.assign(type.size, 0); return result;
      case OpConstantTrue: return {1};
      case OpConstant: return {in[0]};
      case OpConstantComposite:
      case OpCompositeConstruct: return concatenate(in);
      case OpVariable: return allocate(ids_[type.parts[0]].size, in);
      case OpLoad: return {memory_.begin() + value(in[0])[0], memory_.begin() + value(in[0])[0] + type.size};
      case OpAccessChain: {
        result = value(in[0]);
        uint32_t pointee = ids_[ids_[in[0]].type].parts[0];
        for (const uint32_t index : in.subspan(1)) result[0] += enter(pointee, value(index)[0]);
        return result;
      }
      case OpCompositeExtract: return {value(in[0]).at(in[1])};
      case OpVectorExtractDynamic: return {value(in[0]).at(value(in[1])[0])};
      case OpCompositeInsert:
        result = value(in[1]);
        result.at(in[2]) = value(in[0])[0];
        return result;
      case OpVectorShuffle:
        for (const uint32_t lane : in.subspan(2)) result.push_back(concatenate(in.first(2)).at(lane));
        return result;
      case OpExtInst:
        if (!ids_[in[0]].prints)
          return each_component(type.size, in.subspan(2), [&](auto... all) { return glsl(in[1], all...); });
        for (const uint32_t scalar : value(in[3])) printed_ += format("{} ", scalar);
        return result;
      default: return each_component(type.size, in, [&](auto... all) { return core(op, all...); });
    }
  }

  Words module_;
  uint32_t seed_;
  std::vector<Id> ids_;
  Value memory_;
  std::string printed_;
};

}  // namespace

std::string run_spirv(std::span<const uint32_t> module, uint32_t seed) { return Machine(module, seed).run(); }

}  // namespace sheen::testing
