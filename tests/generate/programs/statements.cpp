// Statements. Each ends its line.
#include <algorithm>

#include "base/format.h"
#include "base/override.h"
#include "tests/generate/programs/generator.h"

namespace sheen::generate {
namespace {

constexpr uint32_t kDeepestStatement = 4;
constexpr uint32_t kCounterBound = 5;

// $c is a condition, $u a `uint`, $k a count from 1 to 4, and $i the one counter, which stays below kCounterBound.
// $S is a block, $L a loop's body, and $J a jump.
constexpr std::string_view kBranches[] = {
    "if ($c) {\n$S}\n",
    "if ($c) {\n$S} else {\n$S}\n",
    "[flatten] if ($c) {\n$S}\n",
    "[branch] if ($c) {\n$S} else {\n$S}\n",
    "if ($c) {\n$S} else if ($c) {\n$S} else {\n$S}\n",
};
constexpr std::string_view kExits[] = {
    "if ($c) {\n$J}\n",
    "if ($c) {\n$J}\n",
    "if ($c) {\n$S$J}\n",
    "if ($c) {\n$S} else {\n$J}\n",
    "if ($c) {\nif ($c) {\n$J}\n$S}\n",
};
constexpr std::string_view kLoops[] = {
    "for (uint $i = 0; $i < $k; ++$i) {\n$L}\n",
    "[unroll] for (uint $i = 0; $i < $k; $i++) {\n$L}\n",
    "[unroll] for (int $i = $k; $i > 0; $i -= 2) {\n$L}\n",
    "[loop] for (uint $i = 0; $i < $k; ++$i) {\n$L}\n",
    "for (uint $i = 0; $i < $u % 5; ++$i) {\n$L}\n",
    "for (uint $i = $u % 5; $i < 4; ++$i) {\n$L}\n",
    "for (int $i = $k; $i >= 0 && $c; --$i) {\n$L}\n",
    "uint $i = 0;\nwhile ($i++ < $k) {\n$L}\n",
    "uint $i = $u % 5;\ndo {\n$L} while ($i-- != 0);\n",
    "uint $i = 0;\nwhile (true) {\nif (++$i > $k) break;\n$Lif ($c) break;\n}\n",
    "const uint $i = 0;\ndo {\n$L} while (false);\n",
};

// Each has a word of the results to itself, after the threads' own.
constexpr std::string_view kAtomics[] = {"Add", "Xor", "Max", "Or"};

}  // namespace

Fragment Generator::with_role(Fragment code, Fragment::Role role) {
  code.role = role;
  return code;
}

// Folds most leaves into the thread's digest. The others may be dead, which is a test too.
Fragment Generator::observe(const std::string& text, const Type* type) {
  Fragment all;
  if (type->shape == Shape::Scalar) {
    if (random_.percent(12)) return all;
    spend(1);
    const Scalar scalar = type->scalar;
    all = kFloats.has(scalar) ? format("see((int)({} * 4));\n", text) : format("see((uint){});\n", text);
    if (kIntegers.has(scalar) && info(scalar).bytes == 8) all.add(format("see((uint)({} >> 32));\n", text));
  } else if (type->shape == Shape::Struct) {
    for (const Field& field : type->fields)
      all.add(observe(field.name.empty() ? text : text + '.' + field.name, field.type));
  } else {
    const Type* part = type->shape == Shape::Array    ? type->element
                       : type->shape == Shape::Matrix ? types_->vector(type->scalar, type->count)
                                                      : types_->scalar(type->scalar);
    for (uint32_t i = 0; i < (type->shape == Shape::Matrix ? type->rows : type->count); ++i) {
      all.add(observe(format("{}[{}]", text, i), part));
    }
  }
  return with_role(std::move(all), Fragment::Role::Statement);
}

Fragment Generator::declaration(const Type* type) {
  Field field{fresh("v"), type};
  const bool is_list = random_.percent(type->is_numeric() ? 5 : 70);
  const std::optional<Fragment> cast = type->is_numeric() ? std::nullopt : recast(type);
  const bool is_precise = type->is_numeric() && kFloats.has(type->scalar) && random_.percent(8);
  const Fragment code{is_precise ? "precise " : "",
                      orientation(field),
                      type->declare(field.name),
                      " = ",
                      cast      ? *cast
                      : is_list ? list(type)
                                : storable(type),
                      ";\n"};
  scope_.push_back({field.name, type});
  return with_role(code, Fragment::Role::Declaration);
}

// One that begins unset.
Fragment Generator::late_declaration() {
  const Type* type = some_type();
  const std::string name = fresh("v");
  Fragment code{type->declare(name), ";\n"};
  if (type->shape == Shape::Array) {
    const std::string counter = fresh("i");
    scope_.push_back({counter, uint_type(), Storage::Constant, type->count});
    const Override copies(copies_, copies_ * static_cast<int>(type->count));
    code.add({format("for (uint {0} = 0; {0} < {1}; ++{0}) {2}[{0}] = ", counter, type->count, name),
              storable(type->element), ";\n"});
    scope_.pop_back();
  } else {
    code.add({"if (", expression(bool_type()), ") ", name, " = ", storable(type), ";\nelse ", name, " = ",
              storable(type), ";\n"});
  }
  scope_.push_back({name, type});
  return code;
}

Fragment Generator::assignment() {
  std::optional<Fragment> target = random_.percent(15) ? some_cut_place() : std::nullopt;
  if (!target) target = some_place(Use::Write);
  if (!target) return declaration(some_type());
  return {*target, " = ", storable(target->type), ";\n"};
}

// A compound assignment, a step, or a swap.
Fragment Generator::update() {
  std::optional<Fragment> found = some_place(Use::Steady);
  if (!found) return declaration(some_type());
  while (!found->type->is_numeric()) found = part(*found, Use::Steady);
  const std::string target = found->flatten();
  const Type* type = found->type;
  const Range stored = info(type->scalar).stored;
  if (kFloats.has(type->scalar)) {
    const Fragment change = random_.percent(20) ? Fragment{random_.among({"++", "--"})}
                                                : Fragment{random_.among({" += ", " -= ", " *= "}), storable(type)};
    Fragment grown = target;
    grown.type = type;
    grown.range = {2 * stored.whole, 2 * stored.fraction};
    return {target, change, ";\n", target, " = ", narrow(grown, stored).flatten(), ";\n"};
  }
  if (type->scalar == Scalar::Bool) return {target, " = !", target, ";\n"};
  spend(static_cast<int>(type->rows * type->count));
  if (type->shape == Shape::Scalar && has(Feature::Modern) && function_.has_effects && random_.percent(15)) {
    return {"see((bool)",
            expression(bool_type()),
            random_.among({" && (", " || (", " ? false : ("}),
            target,
            " ^= ",
            expression(type),
            ") > 3);\n"};
  }
  switch (random_.below(kUnsigned.has(type->scalar) ? 8 : 3)) {
    case 0:
      if (type->shape != Shape::Matrix) return {target, random_.among({" <<= ", " >>= "}), expression(type), ";\n"};
      [[fallthrough]];
    case 1: return {target, random_.among({" ^= ", " ^= ", " |= ", " &= "}), expression(type), ";\n"};
    case 2: return {target, random_.among({" /= (", " %= ("}), expression(type), " & 31) + 2;\n"};
    case 3: {
      const std::string name = fresh("v");
      scope_.push_back({name, type});
      return {type->declare(name), " = ", random_.among({"++" + target, target + "++", target + "--"}), ";\n"};
    }
    default: return {target, random_.among({" += ", " += ", " -= ", " *= "}), expression(type), ";\n"};
  }
}

Fragment Generator::call_statement() {
  const Callee* callee = some_callee(function_.has_effects && random_.percent(80));
  Fragment code;
  const std::optional<Fragment> result = callee != nullptr ? call(*callee, &code) : std::nullopt;
  if (!result) return update();
  const Type* type = result->type;
  std::vector<size_t> taken;
  if (type == nullptr) {
    code.add(with_role({*result, ";\n"}, Fragment::Role::Statement));
  } else if (type->is_numeric() && has(Feature::Modern) && function_.has_effects && random_.percent(25)) {
    code.add({"see(", expression(bool_type()), random_.among({" && any(", " || any(", " ? false : any("}), *result,
              "));\n"});
  } else if (const auto target = random_.percent(40) ? find_place(type, Use::Steady, true, taken) : std::nullopt) {
    code.add({*target, " = ", *result, ";\n"});
  } else {
    scope_.push_back({fresh("v"), type});
    code.add({type->declare(scope_.back().text), " = ", *result, ";\n"});
  }
  return code;
}

Fragment Generator::switch_statement() {
  const bool is_signed = random_.percent(30);
  Fragment code{is_signed ? "switch ((int)" : "switch ((uint)",
                expression(types_->scalar(is_signed ? Scalar::I32 : Scalar::U32)),
                is_signed ? " % 4) {\n" : " % 7) {\n"};
  const Override can_break(can_break_, true);
  const uint32_t arms = random_.between(1, 4);
  const uint32_t default_arm = random_.below(arms + 1);
  int label = is_signed ? -3 : 0;
  for (uint32_t i = 0; i < arms; ++i) {
    Fragment arm = i == default_arm ? "default:" : "";
    for (uint32_t labels = random_.between(i == default_arm ? 0 : 1, 2); labels > 0; --labels) {
      arm.add(format("case {}:", label));
      label += random_.percent(20) ? 2 : 1;
    }
    arm.add({" {\n", block(), random_.percent(20) ? "" : random_.percent(20) ? jump() : "break;\n", "}\n"});
    code.add(with_role(std::move(arm), Fragment::Role::Declaration));
  }
  code.add("}\n");
  return code;
}

Fragment Generator::jump() {
  Fragment code;
  if (can_continue_ && random_.percent(40)) {
    code = "continue;\n";
  } else if (can_break_ && random_.percent(70)) {
    code = "break;\n";
  } else if (!is_entry_point_) {
    code = function_.result != nullptr ? Fragment{"return ", storable(function_.result), ";\n"} : "return;\n";
  } else if (!has(Feature::Groups) && random_.percent(nesting_ > 1 ? 60 : 20)) {
    code = "results[thread] ^= digest;\nreturn;\n";
  }
  return with_role(std::move(code), Fragment::Role::Statement);
}

Fragment Generator::control(std::string_view pattern) {
  const std::string counter = fresh("i");
  Fragment code;
  spend(4);
  for (size_t at = 0; (at = pattern.find('$')) != pattern.npos; pattern.remove_prefix(at + 2)) {
    code.add(std::string(pattern.substr(0, at)));
    switch (pattern[at + 1]) {
      case 'c': code.add(expression(bool_type())); break;
      case 'u': code.add(expression(uint_type())); break;
      case 'k': code.add(std::to_string(random_.between(1, kCounterBound - 1))); break;
      case 'i': code.add(counter); break;
      case 'S': code.add(block()); break;
      case 'J': code.add(jump()); break;
      default: {
        const Override can_break(can_break_, true);
        const Override can_continue(can_continue_, true);
        const Override copies(copies_, 2 * copies_);
        scope_.push_back({format("uint({})", counter), uint_type(), Storage::Constant, kCounterBound});
        code.add(block());
        scope_.pop_back();
      }
    }
  }
  code.add(std::string(pattern));
  return code;
}

// On a word that all threads share, or on the thread's own, whose old value is then defined.
Fragment Generator::atomic() {
  const uint32_t which = random_.below(std::size(kAtomics));
  const Fragment operand = expression(uint_type());
  if (random_.percent(50))
    return {format("Interlocked{}(results[{}], ", kAtomics[which], kThreads + which), operand, ");\n"};
  const std::string old = fresh("v");
  scope_.push_back({old, uint_type()});
  return {format("uint {};\nInterlocked{}(results[thread], ", old, kAtomics[which]), operand, format(", {});\n", old)};
}

// Takes a value from another thread. All of them come here.
Fragment Generator::exchange() {
  const std::string name = fresh("v");
  const Type* type = shared_;
  Fragment code;
  if (has(Feature::Waves) && random_.percent(60)) {
    type = some_numeric(some_scalar());
    const Fragment given = narrow(expression(type), info(type->scalar).stored);
    code = {type->declare(name), " = "};
    switch (random_.below(3)) {
      case 0: code.add({"WaveReadLaneAt(", given, ", ", expression(uint_type()), " % 4);\n"}); break;
      case 1: code.add({"QuadReadLaneAt(", given, format(", {});\n", random_.below(4))}); break;
      default: code.add({"QuadReadAcross", random_.among({"X(", "Y(", "Diagonal("}), given, ");\n"});
    }
  } else {
    const std::string barrier = "GroupMemoryBarrierWithGroupSync();\n";
    code = {barrier, type->declare(name), " = common[", expression(uint_type()), format(" % {}];\n", kThreads),
            barrier};
  }
  scope_.push_back({name, type});
  return code;
}

Fragment Generator::statement() {
  const bool can_nest = has_fuel() && nesting_ < kDeepestStatement;
  const uint32_t choice = random_.below(100);
  if (choice < 12 && can_nest) return control(random_.among(kBranches));
  if (choice < 24 && can_nest) return control(random_.among(kLoops));
  if (choice < 28 && can_nest) return switch_statement();
  if (choice < (can_break_ ? 42 : 32) && can_nest) return control(random_.among(kExits));
  if (choice < 50 && can_nest) return call_statement();
  if (choice < 58 && is_entry_point_ && nesting_ == 0 && has(Feature::Groups)) return exchange();
  if (choice < 60 && writes_globals() && !raw_buffers_.empty() && random_.percent(25)) {
    return raw_access(raw_buffers_[1], /*is_store=*/true);
  }
  if (choice < 60 && writes_globals() && random_.percent(12)) return atomic();
  switch (random_.below(10)) {
    case 0:
    case 1: return declaration(some_type());
    case 2: return has_fuel() && random_.percent(50) ? late_declaration() : update();
    case 3:
    case 4:
    case 5: return update();
    case 6:
      if (function_.has_effects) return {"see(", expression(uint_type()), ");\n"};
      [[fallthrough]];
    default: return assignment();
  }
}

Fragment Generator::statements(uint32_t count) {
  Fragment all;
  for (uint32_t i = 0; i < count && (i == 0 || has_fuel()); ++i) {
    all.add(with_role(statement(), Fragment::Role::Statement));
  }
  return with_role(std::move(all), Fragment::Role::Statement);
}

// Observes most of the variables that go out of scope.
Fragment Generator::close_scope(size_t first_variable) {
  Fragment all;
  for (; scope_.size() > first_variable; scope_.pop_back()) {
    const Variable& variable = scope_.back();
    if (function_.has_effects && variable.storage != Storage::Constant && random_.percent(85)) {
      all.add(observe(variable.text, variable.type));
    }
  }
  return with_role(std::move(all), Fragment::Role::Statement);
}

Fragment Generator::block() {
  const size_t first_variable = scope_.size();
  const Override nesting(nesting_, nesting_ + 1);
  return with_role({statements(random_.between(1, 3)), close_scope(first_variable)}, Fragment::Role::Statement);
}

}  // namespace sheen::generate
