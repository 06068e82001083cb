// An operation gives the same on constants, where the builder folds it, as on the CPU back end.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/format.h"
#include "ir/builder.h"
#include "ir/text.h"
#include "tests/generate/routes/executors.h"
#include "tests/properties/operations.h"

namespace sheen::testing {
namespace {

using ir::Op;
using Case = std::array<uint64_t, 4>;  // Three operands, and a condition.

// Every pair of edge values, with a third that takes turns.
std::vector<Case> cases_of(ir::Scalar scalar) {
  const std::vector<uint64_t>& edges = edge_values(scalar);
  const size_t count = edges.size();
  std::vector<Case> cases;
  for (size_t i = 0; i < std::max<size_t>(count * count, 8); ++i) {
    cases.push_back({edges[i % count], edges[i / count % count],
                     edges[(i + i / count * 2 + i / (count * count)) % count], i / 4 % 2});
  }
  return cases;
}

uint32_t column_of(const Signature& signature, uint32_t operand) {
  return signature.op == Op::Select && operand == 0 ? 3 : operand;
}

// Each thread reads a Case, and writes eight bytes for each signature. A bool is a word in memory.
std::string kernel_for(ir::Scalar scalar, std::span<const Signature> signatures, size_t threads) {
  std::string text = format(R"(module cs_6_6 [native_16bit]
    resource @cases: raw_buffer [register=0]
    resource @results: rw_raw_buffer [register=1]
    input @thread: u32 [semantic=SV_GroupIndex, system_value=SV_GroupIndex]
    function @main() {{
      %thread: u32 = load @thread
      %cases: raw_buffer = load @cases
      %results: rw_raw_buffer = load @results
      %case: u32 = mul %thread, {}
      %row: u32 = mul %thread, {}
  )",
                            sizeof(Case), signatures.size() * sizeof(uint64_t));
  for (uint32_t i = 0; i < Case().size(); ++i) {
    const bool is_bool = scalar == ir::Scalar::Bool || i == 3;
    text += format("%from{0}: u32 = add %case, {1}\n%in{0}: ptr<readonly_buffer, {2}> = raw_pointer %cases, %from{0}\n",
                   i, i * sizeof(uint64_t), is_bool ? "u32" : ir::info(scalar).name);
    text +=
        format(is_bool ? "%word{0}: u32 = load %in{0}\n%x{0}: bool = ne %word{0}, 0\n" : "%x{0}: {1} = load %in{0}\n",
               i, ir::info(scalar).name);
  }
  for (size_t i = 0; i < signatures.size(); ++i) {
    const Signature& it = signatures[i];
    const bool is_bool = it.result == ir::Scalar::Bool;
    text += format("%y{}: {} = {}", i, ir::info(it.result).name, ir::info(it.op).name);
    for (uint32_t j = 0; j < it.arity(); ++j) text += format("{} %x{}", j == 0 ? "" : ",", column_of(it, j));
    text += format("\n%to{0}: u32 = add %row, {1}\n%out{0}: ptr<buffer, {2}> = raw_pointer %results, %to{0}\n", i,
                   i * sizeof(uint64_t), is_bool ? "u32" : ir::info(it.result).name);
    text += format(is_bool ? "%z{0}: u32 = uconvert %y{0}\nstore %out{0}, %z{0}\n" : "store %out{0}, %y{0}\n", i);
  }
  return text + format("return\n}}\nentry compute main = @main [threads=({}, 1, 1)]\n", threads);
}

std::vector<uint64_t> execute(ir::Scalar scalar, std::span<const Signature> signatures, std::span<const Case> cases,
                              std::string_view jit) {
  std::vector<uint64_t> results(cases.size() * signatures.size());
  generate::Buffers buffers(2);
  buffers[0].bytes.resize(cases.size_bytes());
  buffers[1].bytes.resize(std::span(results).size_bytes());
  std::memcpy(buffers[0].bytes.data(), cases.data(), cases.size_bytes());
  generate::run_kernel("kernel.ir", kernel_for(scalar, signatures, cases.size()),
                       {"--jit", jit, "-denorm", "preserve", "-Gis"}, 0, buffers);
  std::memcpy(results.data(), buffers[1].bytes.data(), buffers[1].bytes.size());
  return results;
}

constexpr bool is_approximate(Op op) {
  return (op >= Op::Rsqrt && op <= Op::Tanh) || (op >= Op::Pow && op <= Op::Atan2);
}

// HLSL has no such operation on doubles.
bool is_unreachable(const Signature& it) {
  return it.operands == ir::Scalar::F64 && (is_approximate(it.op) || it.op == Op::FRem);
}

// Direct3D promises nothing for these.
bool is_undefined(Op op, double a, double b) {
  switch (op) {
    case Op::Pow: return !(a > 0) || !std::isfinite(a) || !std::isfinite(b);
    case Op::Atan2: return (a == 0 && b <= 0) || !std::isfinite(a) || !std::isfinite(b);
    case Op::FRem: return std::fabs(a / b) > 0x1p126;
    default: return false;
  }
}

// Whether a device may give `executed`, if `folded` is right.
bool is_allowed(ir::Builder& builder, const Signature& signature, ir::Values operands, ir::ValueId folded,
                ir::ValueId executed) {
  const ir::Module& module = builder.module();
  const Op op = signature.op;
  if (folded == executed) return true;
  if (!ir::info(signature.result).is_float || op == Op::Bitcast) return false;
  const auto real = [&](ir::ValueId value) { return module.real_value(value).value_or(0); };
  const double exact = real(folded);
  const double found = real(executed);
  if ((std::isnan(exact) && std::isnan(found)) || is_undefined(op, real(operands[0]), real(operands.back())))
    return true;
  if (op == Op::FMin || op == Op::FMax || op == Op::FClamp) return exact == found;  // Of two zeros, either.
  if (op == Op::FMad) {
    const ir::ValueId unfused =
        builder.binary(Op::FAdd, builder.binary(Op::FMul, operands[0], operands[1]), operands[2]);
    return unfused == executed || (std::isnan(real(unfused)) && std::isnan(found));
  }
  const double tolerance = signature.result == ir::Scalar::F16 ? 0x1p-6 : 0x1p-16;
  const bool may_overflow = builder.module().real(builder.type_of(folded), exact * (1 + tolerance)) == executed;
  return is_approximate(op) && (may_overflow || std::fabs(found - exact) <= tolerance * std::fabs(exact));
}

void compare_folds(ir::Scalar scalar, std::string_view jit) {
  std::vector<Signature> signatures = all_signatures();
  std::erase_if(signatures, [&](const Signature& it) { return it.operands != scalar || is_unreachable(it); });
  ASSERT_FALSE(signatures.empty());
  const std::vector<Case> cases = cases_of(scalar);
  const std::vector<uint64_t> results = execute(scalar, signatures, cases, jit);

  for (size_t i = 0; i < signatures.size(); ++i) {
    const Signature& signature = signatures[i];
    const ir::TypeId type = ir::scalar_type(signature.result);
    ir::Module module;
    ir::Builder builder(module);
    builder.is_precise = true;
    uint32_t folds = 0;
    uint32_t faults = 0;
    for (size_t j = 0; j < (signature.arity() == 1 ? edge_values(scalar).size() : cases.size()) && faults < 3; ++j) {
      ir::ValueList operands;
      for (uint32_t k = 0; k < signature.arity(); ++k) {
        operands.push_back(module.constant(ir::scalar_type(signature.operand(k)), cases[j][column_of(signature, k)]));
      }
      const ir::ValueId folded = builder.emit(signature.op, type, operands);
      if (!ir::is_constant(folded)) continue;
      ++folds;
      const ir::ValueId executed = module.constant(type, results[j * signatures.size() + i]);
      if (is_allowed(builder, signature, operands, folded, executed)) continue;
      ++faults;
      std::string given;
      for (const ir::ValueId operand : operands) given += ' ' + constant_text(module, operand);
      ADD_FAILURE() << ir::info(signature.op).name << given << " folds to " << constant_text(module, folded)
                    << ", but gives " << constant_text(module, executed) << " with --jit " << jit;
    }
    EXPECT_NE(folds, 0U) << ir::info(signature.op).name << " never folds";
  }
}

TEST(properties, folding_agrees_with_execution) {
  using enum ir::Scalar;
  for (const ir::Scalar scalar : {Bool, U16, U32, U64, F16, F32, F64}) {
    for (const std::string_view jit : {"always", "never"}) compare_folds(scalar, jit);
  }
}

}  // namespace
}  // namespace sheen::testing
