// Parses a template's saved tokens again, with its arguments in scope.
#include <algorithm>

#include "hlsl/parse/parser.h"

namespace sheen::hlsl {

template <class Parse>
void Parser::replay(const Token* tokens, Parse parse) {
  const Cursor::Replay source{cursor_, tokens};
  const Override nesting{nesting_, {.bodies_are_pending = true}};
  recovering(parse);
  context_.count_repeated(cursor_.mark(), tokens->loc);
}

// At the end of the source, when every specialisation has been seen.
void Parser::parse_wanted_bodies() {
  do {
    for (size_t i = 0; i < context_.wanted_bodies.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      FunctionDeclaration& function = *context_.wanted_bodies[i];
      const PendingBody* body = std::exchange(function.pending, nullptr);
      if (!body) continue;
      const Override inside{context_.at,
                            {.scope = body->scope, .horizon = body->horizon, .instantiation_depth = body->depth}};
      replay(body->tokens, [&] { parse_body(function); });
    }
    context_.wanted_bodies.clear();
  } while (replay_member_definitions(/*only_structs=*/false));
}

// Gives each new instance of a struct the members that were defined outside its template. False if there was none.
bool Parser::replay_member_definitions(bool only_structs) {
  bool has_replayed = false;
  // Both lists may grow meanwhile.
  for (size_t i = 0; i < member_definitions_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const MemberDefinition definition = member_definitions_[i];
    if (only_structs && !definition.is_struct) continue;
    while (member_definitions_[i].instances_seen < filled_instances_.size()) {
      const TemplateInstance& instance = *filled_instances_[member_definitions_[i].instances_seen++];
      if (instance.source != definition.source) continue;
      has_replayed = true;
      const Override inside{context_.at,
                            {.scope = bind_arguments(context_, *definition.member, instance.source_arguments),
                             .instantiation_depth = context_.at.instantiation_depth}};
      replay(definition.member->tokens, [&] { parse_declaration(parse_attributes(), {Site::Global}); });
    }
  }
  return has_replayed;
}

void Parser::add_outer_members(const TemplateInstance& instance) {
  filled_instances_.push_back(&instance);
  replay_member_definitions(/*only_structs=*/true);
}

// Reads each over its placeholders, instantiating nothing. Most errors then mean only that an argument is unknown, so
// they are counted; `report_in_trial` gives those that no argument could cure.
void Parser::try_unused_templates() {
  Program& program = context_.program;
  const size_t functions = program.functions.size();
  const size_t globals = program.globals.size();
  for (const TemplateDeclaration* generic : std::exchange(defined_templates_, {})) {
    if (generic->is_used) continue;
    uint32_t failures = 0;
    const Override inside{context_.at, {.scope = generic->placeholders, .failures = &failures, .is_trial = true}};
    if (generic->makes == TemplateKind::Struct) {
      StructDeclaration* structure = add_struct(context_, generic->name, generic->loc);
      replay_struct(generic->tokens, *structure);
    } else if (auto* function = as<FunctionDeclaration>(replay_declaration(generic->tokens))) {
      add_function(context_, *function);
    }
    for (size_t i = functions; i < program.functions.size() && failures == 0; ++i) {
      auto& function = const_cast<FunctionDeclaration&>(*program.functions[i]);
      const PendingBody* body = std::exchange(function.pending, nullptr);
      if (!body) continue;
      context_.at.scope = body->scope;
      replay(body->tokens, [&] { parse_body(function); });
    }
    program.functions.resize(functions);
    program.globals.resize(globals);
  }
}

// After a counted error a declaration may have been lost, so nothing more is certain.
void Parser::report_in_trial(SourceLoc at, const std::string& message) {
  if (context_.at.is_trial && (*context_.at.failures)++ == 0) context_.diagnostics.error(at, "{}", message);
}

void Parser::declare_standard_names() {
  // A space follows each token.
  std::string_view source =
      "struct true_type { static const bool value = true ; } ; "
      "struct false_type { static const bool value = false ; } ; "
      "template < typename T , typename U > struct is_same : false_type { } ; "
      "template < typename T > struct is_same < T , T > : true_type { } ; ";
  const std::span<Token> tokens =
      context_.arena.make_array<Token>(std::ranges::count(source, ' ') + 1 + Cursor::kLookahead);
  for (Token* token = tokens.data(); !source.empty(); ++token) {
    const std::string_view word = source.substr(0, source.find(' '));
    source.remove_prefix(word.size() + 1);
    if (word.size() == 1 && word != "T" && word != "U") {
      token->kind = static_cast<TokenKind>(std::ranges::find(kTokenSpellings, word) - kTokenSpellings);
    } else {
      token->kind = TokenKind::Identifier;
      token->identifier = context_.identifiers.intern(word);
    }
  }
  const Override outside{context_.at, {.scope = context_.names.global()}};
  auto* space = context_.declaration<NamespaceDeclaration>({}, context_.identifiers.intern("std"), nullptr);
  context_.names.bind(context_.at.scope, space->name, space);
  context_.at.scope = space->members = context_.names.add_scope(ScopeKind::Namespace, context_.at.scope, space);
  replay(tokens.data(), [&] { parse_global_declarations(); });
}

void Parser::replay_struct(const Token* tokens, StructDeclaration& instance) {
  instance.members->parent = context_.at.scope;
  replay(tokens, [&] { parse_struct_definition(instance); });
}

const Type* Parser::replay_type(const Token* tokens) {
  const Type* type = context_.types.error();
  replay(tokens, [&] { type = parse_type(); });
  return type;
}

TemplateArgument Parser::replay_argument(const Token* tokens, TemplateArgument::Kind wanted) {
  TemplateArgument argument;
  replay(tokens, [&] {
    nesting_.in_template_arguments = true;
    argument = parse_template_argument(wanted);
  });
  return argument;
}

TemplateArguments Parser::replay_arguments(const Token* tokens, const Declaration& generic) {
  TemplateArguments arguments;
  replay(tokens, [&] { arguments = parse_template_arguments(&generic); });
  return arguments;
}

Declaration* Parser::replay_declaration(const Token* tokens) {
  Declaration* declaration = nullptr;
  replay(tokens, [&] {
    const Specifiers specifiers = parse_specifiers(parse_attributes());
    const Name name = parse_declarator_name();
    if (!at(TokenKind::LeftParen)) {
      declaration = parse_variable(specifiers, name, Site::Global, false);
      return;
    }
    FunctionDeclaration* function = parse_signature(specifiers, name);
    if (at(TokenKind::LeftBrace)) {
      function->pending = context_.arena.make<PendingBody>(&cursor_.token(), context_.at.scope, context_.at.horizon);
    }
    declaration = function;
  });
  return declaration;
}

}  // namespace sheen::hlsl
