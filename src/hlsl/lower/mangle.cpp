#include "hlsl/lower/mangle.h"

#include <algorithm>
#include <vector>

#include "hlsl/builtins/objects.h"
#include "hlsl/syntax/scope.h"

namespace sheen::hlsl::lowering {
namespace {

// By ScalarKind.
constexpr std::string_view kScalarCodes[] = {
    "_N",       "H",        "$min12i@", "$min16i@", "$min16ui@", "$min12i@", "$min16i@",  "$min16ui@", "F",
    "G",        "H",        "I",        "_J",       "_K",        "$i8_4pk@", "$ui8_4pk@", "M",         "$min10f@",
    "$min16f@", "$min10f@", "$min16f@", "$f16@",    "$halff@",   "M",        "N"};
static_assert(std::size(kScalarCodes) == std::size(kScalarKinds));

struct OperatorCode {
  std::string_view name;
  char code;
};
constexpr OperatorCode kOperatorCodes[] = {
    {"operator>>", '5'}, {"operator<<", '6'}, {"operator!", '7'},  {"operator==", '8'}, {"operator!=", '9'},
    {"operator[]", 'A'}, {"operator*", 'D'},  {"operator-", 'G'},  {"operator+", 'H'},  {"operator&", 'I'},
    {"operator/", 'K'},  {"operator%", 'L'},  {"operator<", 'M'},  {"operator<=", 'N'}, {"operator>", 'O'},
    {"operator>=", 'P'}, {"operator,", 'Q'},  {"operator()", 'R'}, {"operator~", 'S'},  {"operator^", 'T'},
    {"operator|", 'U'},  {"operator&&", 'V'}, {"operator||", 'W'}};

// A digit stands for one of the first ten things that were spelt out.
template <class Item>
bool refer_back(std::vector<Item>& seen, const Item& item, std::string& text) {
  const auto found = std::ranges::find(seen, item);
  if (found != seen.end()) {
    text += static_cast<char>('0' + (found - seen.begin()));
    return true;
  }
  if (seen.size() < 10) seen.push_back(item);
  return false;
}

class Mangler {
 public:
  std::string function(const FunctionDeclaration& declaration, std::string_view own_name) {
    text_ = "\1?";
    if (declaration.template_arguments.empty()) {
      name(own_name);
    } else {
      text_ += instance(own_name, declaration.template_arguments);
    }
    scopes(declaration.scope);
    text_ += declaration.receiver ? "QAA" : declaration.scope->kind == ScopeKind::Struct ? "SA" : "YA";
    result(declaration);
    for (const VariableDeclaration* each : declaration.parameters) parameter(*each);
    return text_ + (declaration.parameters.empty() ? "XZ" : "@Z");
  }

  std::string variable(const VariableDeclaration& declaration) {
    const bool is_const = declaration.modifiers.has(Modifier::Const);
    const bool is_array = declaration.type->is(TypeKind::Array);
    text_ = "\1?";
    name(declaration.text());
    scopes(declaration.scope);
    text_ += !is_array ? "3" : is_const ? "3QB" : "3PA";
    type(is_array ? declaration.type->element : declaration.type);
    return text_ + (is_const ? 'B' : 'A');
  }

 private:
  struct Parameter {
    const Type* type;
    bool is_written;
    bool is_const;

    bool operator==(const Parameter&) const = default;
  };

  void name(std::string_view word) {
    const auto* op = std::ranges::find(kOperatorCodes, word, &OperatorCode::name);
    if (op != std::end(kOperatorCodes)) {
      text_ += {'?', op->code};
    } else {
      spell_once(std::string(word) + '@');
    }
  }

  void spell_once(const std::string& spelling) {
    if (!refer_back(names_, spelling, text_)) text_ += spelling;
  }

  void name_of(const Declaration& declaration) {
    const auto* structure = as<StructDeclaration>(&declaration);
    structure && structure->generic ? spell_once(instance(declaration.text(), structure->template_arguments))
                                    : name(declaration.text());
  }

  void scopes(const Scope* scope) {
    for (; scope; scope = scope->parent) {
      if (scope->owner) name_of(*scope->owner);
    }
    text_ += '@';
  }

  void number(int64_t value) {
    if (value < 0) text_ += '?';
    uint64_t magnitude = value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
    if (magnitude >= 1 && magnitude <= 10) return text_.push_back(static_cast<char>('0' + magnitude - 1));
    std::string digits = "@";
    do {
      digits.insert(digits.begin(), static_cast<char>('A' + magnitude % 16));
      magnitude /= 16;
    } while (magnitude != 0);
    text_ += digits;
  }

  // An instance is one name, within which nothing refers back to what came before.
  static std::string instance(std::string_view generic, TemplateArguments arguments) {
    Mangler inner;
    inner.text_ = "?$";
    inner.name(generic);
    for (const TemplateArgument& argument : arguments) {
      if (argument.kind == TemplateArgument::Kind::Type) {
        if (argument.type->is(TypeKind::Array)) inner.text_ += "$$B";
        inner.qualified(argument.type, argument.is_const ? "$$CB" : "");
      } else if (argument.kind == TemplateArgument::Kind::Template) {
        inner.text_ += 'U';
        inner.name(argument.type->declaration->text());
        inner.scopes(argument.type->declaration->scope);
      } else {
        inner.text_ += "$0";
        inner.number(argument.value);
      }
    }
    return inner.text_ + '@';
  }

  void builtin_class(std::string_view generic, const Type* element, std::initializer_list<uint32_t> counts) {
    std::vector<TemplateArgument> arguments;
    if (element) arguments.push_back({TemplateArgument::Kind::Type, element});
    for (const uint32_t count : counts) arguments.push_back({TemplateArgument::Kind::Value, nullptr, count});
    text_ += 'V';
    spell_once(instance(generic, arguments));
    text_ += '@';
  }

  void object(const Type* it) {
    const ObjectInfo& facts = info(it->object);
    switch (facts.parameters) {
      case ObjectParameters::None:
        text_ += 'U';
        name(facts.name);
        return scopes(nullptr);
      case ObjectParameters::Element:
      case ObjectParameters::Record:
      case ObjectParameters::Texel: return builtin_class(facts.name, it->element, {});
      case ObjectParameters::ElementAndCount:
      case ObjectParameters::TexelAndSamples: return builtin_class(facts.name, it->element, {it->count});
      case ObjectParameters::FeedbackKind: return builtin_class(facts.name, nullptr, {it->count});
      case ObjectParameters::RayFlags: return builtin_class(facts.name, nullptr, {it->count, it->query_flags});
    }
  }

  // An array's qualifier stands before its innermost type.
  void qualified(const Type* it, std::string_view qualifier) {
    std::vector<uint32_t> extents;
    for (; it->is(TypeKind::Array); it = it->element) extents.push_back(it->count);
    if (!extents.empty()) {
      text_ += 'Y';
      number(static_cast<int64_t>(extents.size()));
    }
    for (const uint32_t extent : extents) number(extent);
    text_ += qualifier;
    type(it);
  }

  void type(const Type* it) {
    const Type scalar{.kind = TypeKind::Scalar, .scalar = it->scalar};
    switch (it->kind) {
      case TypeKind::Scalar: text_ += kScalarCodes[static_cast<size_t>(it->scalar)]; return;
      case TypeKind::Vector: return builtin_class("vector", &scalar, {it->count});
      case TypeKind::Matrix: return builtin_class("matrix", &scalar, {it->rows, it->count});
      case TypeKind::Array: return qualified(it, "");
      case TypeKind::Object: return object(it);
      case TypeKind::Enum:
      case TypeKind::Struct:
        text_ += it->is(TypeKind::Enum) ? "W4" : it->structure().is_class ? "V" : "U";
        name_of(*it->declaration);
        return scopes(it->declaration->scope);
      default: text_ += 'X';
    }
  }

  void result(const FunctionDeclaration& declaration) {
    const Type* it = declaration.type;
    const bool is_const = declaration.modifiers.has(Modifier::Const);
    if (it->is(TypeKind::Array)) {
      text_ += "$$B";
      return qualified(it, is_const ? "$$CB" : "");
    }
    if (!it->is(TypeKind::Void)) text_ += is_const ? "?B" : it->is(TypeKind::Scalar) ? "" : "?A";
    type(it);
  }

  void parameter(const VariableDeclaration& declaration) {
    const Type* it = declaration.type->plain;
    const bool is_written = direction_of(declaration) != Direction::In;
    const bool is_const = declaration.modifiers.has(Modifier::Const);
    const bool is_one_letter =
        !is_written && it->is(TypeKind::Scalar) && kScalarCodes[static_cast<size_t>(it->scalar)].size() == 1;
    if (!is_one_letter && refer_back(parameters_, {it, is_written, is_const}, text_)) return;
    if (it->is(TypeKind::Array)) return qualified(it, is_written ? "$$CA" : is_const ? "$$CB" : "");
    if (is_written && !it->is(TypeKind::Struct)) text_ += "AIA";
    type(it);
  }

  std::string text_;
  std::vector<std::string> names_;
  std::vector<Parameter> parameters_;
};

}  // namespace

std::string mangle(const FunctionDeclaration& function, std::string_view name) {
  return Mangler().function(function, name);
}

std::string mangle(const VariableDeclaration& resource) { return Mangler().variable(resource); }

}  // namespace sheen::hlsl::lowering
