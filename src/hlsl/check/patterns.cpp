// Patterns over template parameters, and deduction from them.
#include <algorithm>

#include "base/small_vector.h"

#include "hlsl/builtins/objects.h"
#include "hlsl/check/access.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/templates.h"

namespace sheen::hlsl {
namespace {

const TypePattern* pattern_of(const TemplateArgument& argument) {
  const bool is_pattern = argument.kind == TemplateArgument::Kind::Type && argument.type->is(TypeKind::Dependent);
  return is_pattern ? static_cast<const TypePattern*>(argument.type) : nullptr;
}

bool are_equal(const TemplateArgument& a, const TemplateArgument& b) {
  if (a.kind != b.kind || a.is_const != b.is_const || a.is_volatile != b.is_volatile) return false;
  const bool has_type = a.kind == TemplateArgument::Kind::Type || a.kind == TemplateArgument::Kind::Template;
  return has_type ? a.type->plain == b.type->plain : a.value == b.value;
}

bool is_placeholder(const Declaration* generic) {
  const auto* user = as<TemplateDeclaration>(generic);
  return user && user->makes == TemplateKind::Parameter;
}

// What made one template of the two: built-in ones have several spellings.
bool are_same_templates(const Declaration* a, const Declaration* b) {
  if (is_placeholder(a) && is_placeholder(b)) return a->type->count == b->type->count;
  const auto* x = as<BuiltinTemplateDeclaration>(a);
  const auto* y = as<BuiltinTemplateDeclaration>(b);
  return x && y ? x->makes == y->makes && x->object == y->object && x->spirv == y->spirv : a == b;
}

// What is given may be a pattern too, when partial specialisations are put in order.
class Deducer {
 public:
  Deducer(Context& context, std::span<TemplateArgument> deduced) : context_(context), deduced_(deduced) {}

  bool all(TemplateArguments pattern, TemplateArguments given) {
    for (size_t i = 0; i < std::min(pattern.size(), given.size()); ++i) {
      if (!one(pattern[i], given[i])) return false;
    }
    return true;
  }

 private:
  bool one(const TemplateArgument& wanted, TemplateArgument given) {
    if (wanted.kind == TemplateArgument::Kind::Parameter)
      return given.kind != TemplateArgument::Kind::Type && deduce(wanted.value, given);
    // Nothing can be learnt from `T::type` or `N + 1`.
    if (wanted.kind == TemplateArgument::Kind::Unknown ||
        (wanted.kind == TemplateArgument::Kind::Type && wanted.type->is(TypeKind::Error)))
      return true;
    const TypePattern* pattern = pattern_of(wanted);
    if (!pattern) return are_equal(wanted, given);
    if (given.kind != TemplateArgument::Kind::Type || (wanted.is_const && !given.is_const) ||
        (wanted.is_volatile && !given.is_volatile))
      return false;
    given.is_volatile &= !wanted.is_volatile;
    given.is_const &= !wanted.is_const;
    if (pattern->form == TypePattern::Form::Parameter) return deduce(pattern->count, given);
    if ((given.is_const || given.is_volatile) && pattern->form != TypePattern::Form::Array) return false;
    const TypePattern* other = pattern_of(given);
    if (!other) return parts(*pattern, given.type);
    return other->form == pattern->form && (!other->declaration || is_made_by(*pattern, other->declaration)) &&
           all(pattern->arguments, other->arguments);
  }

  bool deduce(int64_t index, const TemplateArgument& given) {
    if (static_cast<size_t>(index) >= deduced_.size()) return false;
    TemplateArgument& known = deduced_[static_cast<size_t>(index)];
    if (known.kind == TemplateArgument::Kind::Unknown) known = given;
    return are_same_patterns({&known, 1}, {&given, 1});
  }

  bool is_made_by(const TypePattern& pattern, const Declaration* generic) {
    if (!generic) return false;
    if (!is_placeholder(pattern.declaration)) return are_same_templates(pattern.declaration, generic);
    return deduce(pattern.declaration->type->count, template_argument(context_, const_cast<Declaration&>(*generic)));
  }

  // Whether a built-in type comes from the pattern's template.
  bool is_made_by(const TypePattern& pattern, const Type* type) {
    if (const auto* builtin = as<BuiltinTemplateDeclaration>(pattern.declaration))
      return type->kind == builtin->makes && (!type->is(TypeKind::Object) || type->object == builtin->object) &&
             (!as_spirv(type) || as_spirv(type)->form == builtin->spirv);
    if (!is_placeholder(pattern.declaration)) return false;
    const std::string_view name = type->is(TypeKind::Object)   ? info(type->object).name
                                  : type->is(TypeKind::Vector) ? "vector"
                                                               : "matrix";
    const Binding* found = look_up(context_, context_.names.global(), context_.identifiers.intern(name));
    return found && is_made_by(pattern, as<BuiltinTemplateDeclaration>(found->declaration));
  }

  bool parts(const TypePattern& pattern, const Type* type) {
    const auto number = [this](uint32_t value) {
      return TemplateArgument{TemplateArgument::Kind::Value, context_.types.scalar(ScalarKind::Int), value};
    };
    const auto match = [&](std::initializer_list<TemplateArgument> given) {
      return all(pattern.arguments, {given.begin(), given.size()});
    };
    if (pattern.form == TypePattern::Form::Array) {
      return type->is(TypeKind::Array) && match({{TemplateArgument::Kind::Type, type->element}, number(type->count)});
    }
    if (type->is(TypeKind::Struct)) {
      const StructDeclaration& structure = type->structure();
      if (is_made_by(pattern, structure.generic)) return all(pattern.arguments, structure.template_arguments);
      return std::ranges::any_of(structure.fields, [&](const VariableDeclaration* field) {
        return field->is_base && parts(pattern, field->type);
      });
    }
    const bool is_builtin =
        as_spirv(type) || type->is(TypeKind::Vector) || type->is(TypeKind::Matrix) || type->is(TypeKind::Object);
    if (!is_builtin || !is_made_by(pattern, type)) return false;
    if (const SpirvType* spirv = as_spirv(type)) return all(pattern.arguments, spirv->arguments);
    const TemplateArgument scalar{TemplateArgument::Kind::Type, context_.types.scalar(type->scalar)};
    if (type->is(TypeKind::Vector)) return match({scalar, number(type->count)});
    if (type->is(TypeKind::Matrix)) return match({scalar, number(type->rows), number(type->count)});
    return type->element ? match({{TemplateArgument::Kind::Type, type->element}, number(type->count)})
                         : match({number(type->count)});
  }

  Context& context_;
  std::span<TemplateArgument> deduced_;
};

}  // namespace

const Type* make_pattern(Context& context, TypePattern::Form form, const Declaration* generic,
                         TemplateArguments arguments) {
  auto* pattern = context.arena.make<TypePattern>(Type{.kind = TypeKind::Dependent, .declaration = generic}, form,
                                                  context.arena.copy(arguments));
  pattern->plain = pattern;
  return pattern;
}

TemplateArgument value_argument(Context& context, const Expression* expression, std::string_view what) {
  if (expression->type->is(TypeKind::Dependent) && expression->kind == ExpressionKind::Constant) {
    return {TemplateArgument::Kind::Parameter, expression->type, expression->type->count};
  }
  const std::optional<int64_t> value = require_integer(context, expression, what);
  if (!value) return {};
  return {TemplateArgument::Kind::Value,
          expression->type->is_literal() ? context.types.scalar(ScalarKind::Int) : expression->type, *value};
}

bool is_dependent(TemplateArguments arguments) {
  return std::ranges::any_of(arguments, [](const TemplateArgument& argument) {
    return argument.kind == TemplateArgument::Kind::Type
               ? argument.type->is_error()
               : argument.kind == TemplateArgument::Kind::Unknown || argument.kind == TemplateArgument::Kind::Parameter;
  });
}

bool are_same_patterns(TemplateArguments a, TemplateArguments b) {
  return std::ranges::equal(a, b, [](const TemplateArgument& first, const TemplateArgument& second) {
    const TypePattern* x = pattern_of(first);
    const TypePattern* y = pattern_of(second);
    if (!x || !y) return are_equal(first, second);
    return first.is_const == second.is_const && first.is_volatile == second.is_volatile && x->form == y->form &&
           x->count == y->count && are_same_templates(x->declaration, y->declaration) &&
           are_same_patterns(x->arguments, y->arguments);
  });
}

bool covers(Context& context, const TemplateDeclaration& wider, const TemplateDeclaration& narrower) {
  SmallVector<TemplateArgument, 8> deduced(wider.parameters.size(), {});
  return match_pattern(context, wider.pattern, narrower.pattern, deduced);
}

TemplateArgument template_argument(Context& context, Declaration& generic) {
  if (is_placeholder(&generic)) return {TemplateArgument::Kind::Parameter, generic.type, generic.type->count};
  if (!generic.type) generic.type = context.types.add({.kind = TypeKind::Void, .declaration = &generic});
  return {TemplateArgument::Kind::Template, generic.type};
}

void bind_placeholder(Context& context, const TemplateParameter& parameter, uint32_t index) {
  if (!parameter.name) return;
  auto* stand_in = context.arena.make<TypePattern>(Type{.kind = TypeKind::Dependent, .count = index});
  stand_in->plain = stand_in;
  Declaration* declaration = nullptr;
  if (parameter.takes == TemplateArgument::Kind::Template) {
    auto* generic = context.declaration<TemplateDeclaration>(parameter.loc, parameter.name, stand_in);
    generic->makes = TemplateKind::Parameter;
    stand_in->declaration = declaration = generic;
  } else if (parameter.value_type) {
    declaration = context.declaration<ConstantDeclaration>(parameter.loc, parameter.name, stand_in);
  } else {
    declaration = context.declaration<AliasDeclaration>(parameter.loc, parameter.name, stand_in);
  }
  context.names.bind(context.at.scope, parameter.name, declaration);
}

bool match_pattern(Context& context, TemplateArguments pattern, TemplateArguments given,
                   std::span<TemplateArgument> deduced) {
  return Deducer{context, deduced}.all(pattern, given);
}

}  // namespace sheen::hlsl
