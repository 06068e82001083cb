#include "tests/properties/operations.h"

#include <array>
#include <bit>
#include <cmath>

#include "base/format.h"
#include "base/half.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace sheen::testing {
namespace {

using ir::Scalar;

constexpr Scalar kValueScalars[] = {Scalar::Bool, Scalar::U16, Scalar::U32, Scalar::U64,
                                    Scalar::F16,  Scalar::F32, Scalar::F64};

bool is_valid(const Signature& signature) {
  std::string parameters;
  std::string operands;
  for (uint32_t i = 0; i < signature.arity(); ++i) {
    parameters += format("{}%{}: {}", i == 0 ? "" : ", ", i, ir::info(signature.operand(i)).name);
    operands += format("{}%{}", i == 0 ? "" : ", ", i);
  }
  const std::string text = format("function @f({}) {{\n%result: {} = {} {}\nreturn\n}}\n", parameters,
                                  ir::info(signature.result).name, ir::info(signature.op).name, operands);
  ir::Module module;
  Diagnostics diagnostics;
  return ir::parse(text, {}, module, diagnostics) && ir::verify(module).empty();
}

std::vector<uint64_t> integer_edges(uint32_t width) {
  const uint64_t all = UINT64_MAX >> (64 - width);
  std::vector<uint64_t> values{0,         1,       2,         3,       7,       8,           255,
                               width - 1, width,   width + 1, all / 3, all / 2, all / 2 + 1, all / 2 + 2,
                               all - 7,   all - 1, all,       0x3c00,  0x7c00};
  // Each rounds otherwise in one step than in two, or is a tie, on the way to a float.
  for (const uint64_t value : {0x801ULL, 0xfff0ULL, 0x1000001ULL, 0x1000'0010'0000'0001ULL})
    values.push_back(value & all);
  return values;
}

std::vector<uint64_t> float_edges(Scalar scalar) {
  const auto bits = [&](double value) -> uint64_t {
    if (scalar == Scalar::F16) return half_from_double(value);
    return scalar == Scalar::F32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
  };
  // The least denormal, and the greatest finite value.
  std::vector<uint64_t> values{1, bits(INFINITY) - 1};
  for (const double value : {0.0,
                             -0.0,
                             1.0,
                             -1.0,
                             0.5,
                             -0.5,
                             2.0,
                             2.5,
                             -3.5,
                             0.1,
                             1 + 0x1p-11 + 0x1p-40,
                             -0x1p-14,
                             0x1p15,
                             65520.0,
                             0x1p31,
                             -0x1p31,
                             0x1p32,
                             0x1p63,
                             double{INFINITY},
                             -double{INFINITY},
                             double{NAN}}) {
    values.push_back(bits(value));
  }
  return values;
}

}  // namespace

uint32_t Signature::arity() const {
  using enum ir::Rule;
  const ir::Rule rule = ir::info(op).rule;
  return rule == Unary || rule == Convert ? 1 : rule == Binary || rule == Compare ? 2 : 3;
}

const std::vector<Signature>& all_signatures() {
  static const std::vector<Signature> all = [] {
    std::vector<Signature> found;
    for (size_t i = 0; i < std::size(ir::op_table::kRows); ++i) {
      const auto op = static_cast<ir::Op>(i);
      const ir::OpInfo& info = ir::info(op);
      if (info.rule > ir::Rule::Convert || info.effect != ir::Effect::Pure || info.traits.has(ir::Trait::Convergent))
        continue;
      for (const Scalar operands : kValueScalars) {
        for (const Scalar result : kValueScalars) {
          const bool may_fit =
              info.rule == ir::Rule::Convert || result == (info.rule == ir::Rule::Compare ? Scalar::Bool : operands);
          if (may_fit && is_valid({op, operands, result})) found.push_back({op, operands, result});
        }
      }
    }
    return found;
  }();
  return all;
}

const std::vector<uint64_t>& edge_values(Scalar scalar) {
  static const auto all = [] {
    std::array<std::vector<uint64_t>, std::size(ir::kScalars)> lists{{{0, 1}}};
    for (const Scalar it : std::span(kValueScalars).subspan(1)) {
      lists[static_cast<size_t>(it)] = ir::info(it).is_float ? float_edges(it) : integer_edges(ir::info(it).bits);
    }
    return lists;
  }();
  return all[static_cast<size_t>(scalar)];
}

std::string constant_text(const ir::Module& module, ir::ValueId constant) {
  const ir::ScalarInfo& scalar = ir::info(module.types[module.constant_definition(constant).type].scalar);
  return scalar.is_float ? format("{}({})", scalar.name, module.real_value(constant).value())
                         : format("{}({:#x})", scalar.name, module.bits(constant).value());
}

}  // namespace sheen::testing
