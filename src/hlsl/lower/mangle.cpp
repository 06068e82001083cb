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
    name(std::string(own_name));
    scopes(declaration.scope);
    const TypeKind result = declaration.type->kind;
    text_ += result == TypeKind::Scalar || result == TypeKind::Void ? "YA"
             : result == TypeKind::Array                            ? "YA$$B"
                                                                    : "YA?A";
    type(declaration.type);
    for (const VariableDeclaration* each : declaration.parameters) parameter(*each);
    return text_ + (declaration.parameters.empty() ? "XZ" : "@Z");
  }

 private:
  void name(const std::string& word) {
    if (!refer_back(names_, word, text_)) text_ += word + '@';
  }

  void scopes(const Scope* scope) {
    for (; scope; scope = scope->parent) {
      if (scope->owner) name(std::string(scope->owner->text()));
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
  void instance(std::string_view generic, TemplateArguments arguments) {
    Mangler inner;
    inner.text_ = "?$";
    inner.name(std::string(generic));
    for (const TemplateArgument& argument : arguments) {
      if (argument.kind == TemplateArgument::Kind::Type) {
        if (argument.type->is(TypeKind::Array)) inner.text_ += "$$B";
        inner.type(argument.type);
      } else if (argument.kind == TemplateArgument::Kind::Template) {
        inner.text_ += 'U';
        inner.name(std::string(argument.type->declaration->text()));
        inner.scopes(argument.type->declaration->scope);
      } else {
        inner.text_ += "$0";
        inner.number(argument.value);
      }
    }
    name(inner.text_);
  }

  void builtin_class(std::string_view generic, const Type* element, std::initializer_list<uint32_t> counts) {
    std::vector<TemplateArgument> arguments{{TemplateArgument::Kind::Type, element}};
    for (const uint32_t count : counts) arguments.push_back({TemplateArgument::Kind::Value, nullptr, count});
    text_ += 'V';
    instance(generic, arguments);
    text_ += '@';
  }

  void array(const Type* it, bool is_written) {
    std::vector<uint32_t> extents;
    for (; it->is(TypeKind::Array); it = it->element) extents.push_back(it->count);
    text_ += 'Y';
    number(static_cast<int64_t>(extents.size()));
    for (const uint32_t extent : extents) number(extent);
    if (is_written) text_ += "$$CA";
    type(it);
  }

  void type(const Type* it) {
    const Type scalar{.kind = TypeKind::Scalar, .scalar = it->scalar};
    switch (it->kind) {
      case TypeKind::Scalar: text_ += kScalarCodes[static_cast<size_t>(it->scalar)]; return;
      case TypeKind::Vector: return builtin_class("vector", &scalar, {it->count});
      case TypeKind::Matrix: return builtin_class("matrix", &scalar, {it->rows, it->count});
      case TypeKind::Array: return array(it, false);
      case TypeKind::Object:  // Only a patch-constant function takes any.
        if (it->element) return builtin_class(info(it->object).name, it->element, {it->count});
        break;
      case TypeKind::Enum:
      case TypeKind::Struct: {
        const bool is_instance = it->is(TypeKind::Struct) && it->structure().generic;
        text_ += it->is(TypeKind::Enum) ? "W4" : "U";
        is_instance ? instance(it->declaration->text(), it->structure().template_arguments)
                    : name(std::string(it->declaration->text()));
        return scopes(it->declaration->scope);
      }
      default: break;
    }
    text_ += 'X';
  }

  void parameter(const VariableDeclaration& declaration) {
    const Type* it = declaration.type->plain;
    const bool is_written = direction_of(declaration) != Direction::In;
    const bool is_one_letter =
        !is_written && it->is(TypeKind::Scalar) && kScalarCodes[static_cast<size_t>(it->scalar)].size() == 1;
    if (!is_one_letter && refer_back(parameters_, std::pair{it, is_written}, text_)) return;
    if (it->is(TypeKind::Array)) return array(it, is_written);
    if (is_written && !it->is(TypeKind::Struct)) text_ += "AIA";
    type(it);
  }

  std::string text_;
  std::vector<std::string> names_;
  std::vector<std::pair<const Type*, bool>> parameters_;
};

}  // namespace

std::string mangle(const FunctionDeclaration& function, std::string_view name) {
  return Mangler().function(function, name);
}

}  // namespace sheen::hlsl::lowering
