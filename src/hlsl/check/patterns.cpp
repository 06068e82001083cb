// Patterns over template parameters, and deduction from them.
#include <algorithm>

#include "hlsl/check/constants.h"
#include "hlsl/check/templates.h"

namespace sheen::hlsl {
namespace {

const TypePattern* pattern_of(const TemplateArgument& argument) {
  const bool is_pattern = argument.kind == TemplateArgument::Kind::Type && argument.type->is(TypeKind::Dependent);
  return is_pattern ? static_cast<const TypePattern*>(argument.type) : nullptr;
}

bool are_equal(const TemplateArgument& a, const TemplateArgument& b) {
  return a.kind == b.kind &&
         (a.kind == TemplateArgument::Kind::Type ? a.type->plain == b.type->plain : a.value == b.value);
}

// What made one template of the two: built-in ones have several spellings.
bool are_same_templates(const Declaration* a, const Declaration* b) {
  const auto* x = as<BuiltinTemplateDeclaration>(a);
  const auto* y = as<BuiltinTemplateDeclaration>(b);
  return x && y ? x->makes == y->makes && x->object == y->object : a == b;
}

uint32_t specificity(TemplateArguments pattern) {
  uint32_t total = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const TypePattern* part = pattern_of(pattern[i]);
    if (part && part->form != TypePattern::Form::Parameter) {
      total += 2 + specificity(part->arguments);
    } else if (part || pattern[i].kind == TemplateArgument::Kind::Parameter) {
      // A parameter that stands twice constrains its second place.
      for (size_t earlier = 0; earlier < i; ++earlier)
        total += are_same_patterns(pattern.subspan(earlier, 1), pattern.subspan(i, 1)) ? 1 : 0;
    } else {
      total += 16;
    }
  }
  return total;
}

class Deducer {
 public:
  Deducer(Types& types, std::span<TemplateArgument> deduced) : types_(types), deduced_(deduced) {}

  bool all(TemplateArguments pattern, TemplateArguments given) {
    for (size_t i = 0; i < std::min(pattern.size(), given.size()); ++i) {
      if (!one(pattern[i], given[i])) return false;
    }
    return true;
  }

 private:
  bool one(const TemplateArgument& wanted, const TemplateArgument& given) {
    if (wanted.kind == TemplateArgument::Kind::Parameter)
      return given.kind == TemplateArgument::Kind::Value && deduce(wanted.value, given);
    // Nothing can be learnt from `T::type` or `N + 1`.
    if (wanted.kind == TemplateArgument::Kind::Unknown ||
        (wanted.kind == TemplateArgument::Kind::Type && wanted.type->is(TypeKind::Error)))
      return true;
    const TypePattern* pattern = pattern_of(wanted);
    if (!pattern) return are_equal(wanted, given);
    if (given.kind != TemplateArgument::Kind::Type) return false;
    return pattern->form == TypePattern::Form::Parameter ? deduce(pattern->count, given) : parts(*pattern, given.type);
  }

  bool deduce(int64_t index, const TemplateArgument& given) {
    TemplateArgument& known = deduced_[static_cast<size_t>(index)];
    if (known.kind == TemplateArgument::Kind::Unknown) known = given;
    return are_equal(known, given);
  }

  bool parts(const TypePattern& pattern, const Type* type) {
    const auto number = [this](uint32_t value) {
      return TemplateArgument{TemplateArgument::Kind::Value, types_.scalar(ScalarKind::Int), value};
    };
    const auto match = [&](std::initializer_list<TemplateArgument> given) {
      return all(pattern.arguments, {given.begin(), given.size()});
    };
    if (pattern.form == TypePattern::Form::Array) {
      return type->is(TypeKind::Array) && match({{TemplateArgument::Kind::Type, type->element}, number(type->count)});
    }
    const auto* builtin = as<BuiltinTemplateDeclaration>(pattern.declaration);
    if (!builtin) {
      if (!type->is(TypeKind::Struct)) return false;
      if (type->structure().generic == pattern.declaration)
        return all(pattern.arguments, type->structure().template_arguments);
      return std::ranges::any_of(type->structure().fields, [&](const VariableDeclaration* field) {
        return field->is_base && parts(pattern, field->type);
      });
    }
    if (type->kind != builtin->makes) return false;
    const TemplateArgument scalar{TemplateArgument::Kind::Type, types_.scalar(type->scalar)};
    if (type->is(TypeKind::Vector)) return match({scalar, number(type->count)});
    if (type->is(TypeKind::Matrix)) return match({scalar, number(type->rows), number(type->count)});
    if (type->object != builtin->object) return false;
    return type->element ? match({{TemplateArgument::Kind::Type, type->element}, number(type->count)})
                         : match({number(type->count)});
  }

  Types& types_;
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
    return {TemplateArgument::Kind::Parameter, nullptr, expression->type->count};
  }
  const std::optional<int64_t> value = require_integer(context, expression, what);
  if (!value) return {};
  return {TemplateArgument::Kind::Value,
          expression->type->is_literal() ? context.types.scalar(ScalarKind::Int) : expression->type, *value};
}

bool is_dependent(TemplateArguments arguments) {
  return std::ranges::any_of(arguments, [](const TemplateArgument& argument) {
    return argument.kind == TemplateArgument::Kind::Type ? argument.type->is_error()
                                                         : argument.kind != TemplateArgument::Kind::Value;
  });
}

bool are_same_patterns(TemplateArguments a, TemplateArguments b) {
  return std::ranges::equal(a, b, [](const TemplateArgument& first, const TemplateArgument& second) {
    const TypePattern* x = pattern_of(first);
    const TypePattern* y = pattern_of(second);
    if (!x || !y) return are_equal(first, second);
    return x->form == y->form && x->count == y->count && are_same_templates(x->declaration, y->declaration) &&
           are_same_patterns(x->arguments, y->arguments);
  });
}

uint32_t specificity(const TemplateDeclaration& generic) { return specificity(generic.pattern); }

void bind_placeholder(Context& context, const TemplateParameter& parameter, uint32_t index) {
  if (!parameter.name) return;
  auto* stand_in = context.arena.make<TypePattern>(Type{.kind = TypeKind::Dependent, .count = index});
  stand_in->plain = stand_in;
  Declaration* declaration = nullptr;
  if (parameter.value_type) {
    declaration = context.declaration<ConstantDeclaration>(parameter.loc, parameter.name, stand_in);
  } else {
    declaration = context.declaration<AliasDeclaration>(parameter.loc, parameter.name, stand_in);
  }
  context.names.bind(context.at.scope, parameter.name, declaration);
}

bool match_pattern(Context& context, TemplateArguments pattern, TemplateArguments given,
                   std::span<TemplateArgument> deduced) {
  return Deducer{context.types, deduced}.all(pattern, given);
}

}  // namespace sheen::hlsl
