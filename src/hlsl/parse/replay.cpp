// Parses a template's saved tokens again, with its arguments in scope.
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {

template <class Parse>
void Parser::replay(const Token* tokens, Parse parse) {
  const Cursor::Replay source{cursor_, tokens};
  const Override nesting{nesting_, {.bodies_are_pending = true}};
  recovering(parse);
}

// At the end of the source, when every specialisation has been seen.
void Parser::parse_wanted_bodies() {
  do {
    for (size_t i = 0; i < context_.wanted_bodies.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      FunctionDeclaration& function = *context_.wanted_bodies[i];
      const PendingBody* body = std::exchange(function.pending, nullptr);
      if (!body) continue;
      const uint32_t errors = context_.diagnostics.error_count();
      const Override inside{context_.at,
                            {.scope = body->scope, .horizon = body->horizon, .instantiation_depth = body->depth}};
      replay(body->tokens, [&] { parse_body(function); });
      if (context_.diagnostics.error_count() != errors) {
        context_.note(function.first_call, "in the instance of '{}' that is called here", function.text());
      }
    }
    context_.wanted_bodies.clear();
  } while (replay_member_definitions());
}

// Gives each new instance of a struct the members that were defined outside its template. False if there was none.
bool Parser::replay_member_definitions() {
  bool has_replayed = false;
  for (size_t i = 0; i < member_definitions_.size(); ++i) {  // NOLINT(modernize-loop-convert): it may grow.
    const MemberDefinition definition = member_definitions_[i];
    const TemplateInstance* instance = member_definitions_[i].done = definition.owner->newest_instance;
    for (; instance != definition.done; instance = instance->older) {
      if (instance->source != definition.owner) continue;
      has_replayed = true;
      const Override inside{context_.at, {.scope = bind_arguments(context_, *definition.member, instance->arguments)}};
      replay(definition.member->tokens, [&] { parse_declaration(parse_attributes(), {Site::Global}); });
    }
  }
  return has_replayed;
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

TemplateArgument Parser::replay_argument(const Token* tokens) {
  TemplateArgument argument;
  replay(tokens, [&] {
    nesting_.in_template_arguments = true;
    argument = parse_template_argument();
  });
  return argument;
}

TemplateArguments Parser::replay_arguments(const Token* tokens) {
  TemplateArguments arguments;
  replay(tokens, [&] { arguments = parse_template_arguments(); });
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
