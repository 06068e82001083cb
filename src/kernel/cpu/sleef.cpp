#include "kernel/cpu/sleef.h"

#include <dlfcn.h>

#include <algorithm>
#include <bit>

#include "base/format.h"

namespace sheen::kernel::cpu {
namespace {

struct SleefRow {
  ir::Op op;
  std::string_view name;
};
constexpr SleefRow kSleefRows[] = {
    {ir::Op::Exp2, "exp2"}, {ir::Op::Log2, "log2"}, {ir::Op::Sin, "sin"},   {ir::Op::Cos, "cos"},
    {ir::Op::Tan, "tan"},   {ir::Op::Asin, "asin"}, {ir::Op::Acos, "acos"}, {ir::Op::Atan, "atan"},
    {ir::Op::Sinh, "sinh"}, {ir::Op::Cosh, "cosh"}, {ir::Op::Tanh, "tanh"}, {ir::Op::FRem, "fmod"},
};

}  // namespace

std::string sleef_symbol(ir::Op op, uint32_t lanes, const MathsOptions& maths) {
  const SleefRow* row = std::ranges::find(kSleefRows, op, &SleefRow::op);
  if (row == std::end(kSleefRows)) return {};
  const std::string_view family = maths.isa.has_fma ? "finz" : "cinz";
  const std::string_view accuracy = op == ir::Op::FRem ? "" : maths.is_ieee_strict ? "u10" : "u35";
  const std::string_view scalar = maths.isa.has_fma ? "purecfma" : "purec";
  return format("Sleef_{}_{}f{}_{}{}", family, row->name, lanes, accuracy,
                lanes == 1 ? scalar : maths.isa.sleef[std::countr_zero(lanes) - 2]);
}

void Sleef::unload(void* library) { dlclose(library); }

const void* Sleef::find(ir::Op op, const MathsOptions& maths, Diagnostics& diagnostics) {
  const std::string symbol = sleef_symbol(op, 1, maths);
  if (symbol.empty()) return nullptr;
  if (!library_) library_.reset(dlopen(SHEEN_SLEEF_PATH, RTLD_LAZY));
  const void* function = library_ ? dlsym(library_.get(), symbol.c_str()) : nullptr;
  if (function == nullptr) diagnostics.fatal({}, "cannot load {} from {}", symbol, std::string_view(SHEEN_SLEEF_PATH));
  return function;
}

}  // namespace sheen::kernel::cpu
